// Scans within one work-item's run. A CPU's compiler does not find the vector form by itself, so it is spelt out.
import type { ScalarName } from 'opencl-ts';
import { ELEMENTS, isFloating } from '../elements';
import type { Tiling } from '../shape';
import type { Monoid } from './fold';

const ONE_BY_ONE = `
FUNCTION void scan_run(A *run) { EACH(k, RUN - 1) run[k + 1] = combine(run[k], run[k + 1]); }
FUNCTION void follow(A start, A *run) { EACH(k, RUN) run[k] = combine(start, run[k]); }`;

// In the step for `width`, the upper half of each block of twice that width takes the last lane of the lower half.
function addingVectors(type: ScalarName, run: number): string {
  const { bits } = ELEMENTS[type];
  const [lanes, masks] = [`${isFloating(type) ? type : bits}${run}`, `${bits}${run}`];
  const places = Array.from({ length: run }, (_, k) => k);
  const steps = places.slice(0, Math.log2(run)).map((level) => {
    const width = 2 ** level;
    const from = places.map((k) => (k - (k % (2 * width)) + width - 1).toString(16)).join('');
    const mask = places.map((k) => (k & width ? `(${bits})-1` : '0')).join(', ');
    return `v += as_${lanes}(as_${masks}(v.s${from}) & (${masks})(${mask}));`;
  });
  return `
typedef ${lanes} __attribute__((aligned(sizeof(A)))) Run;
FUNCTION void scan_run(A *run) {
  ${lanes} v = *(Run *)run;
  ${steps.join('\n  ')}
  *(Run *)run = v;
}
FUNCTION void follow(A start, A *run) { *(Run *)run += (${lanes})(start); }`;
}

/** Defines `scan_run`, which scans a run in place, and `follow`, which combines `start` into each of its items. */
export function runs({ adds }: Monoid, { group, run }: Tiling): string {
  return group === 1 && adds ? addingVectors(adds, run) : ONE_BY_ONE;
}
