// The source that every kernel starts from: how a group's span is cut into tiles, and how tiles are loaded and stored.
//
// A group of GROUP work-items is made of teams of TEAM. In a tile, each team has ROWS rows, one after another, and
// each work-item has one run of RUN neighbouring elements in each row. So a team's accesses to a row are coalesced.
import type { ScalarName } from 'opencl-ts';
import { ELEMENTS } from '../elements';
import type { Expression } from '../expression';
import type { Tiling } from '../shape';

/** A buffer or a scalar that a kernel takes. */
export interface Operand {
  readonly name: string;
  readonly type: ScalarName;
  readonly buffer: boolean;
}

/** The first lines of every program. Only a caller's expression comes between these and `layout`. */
export const PRELUDE = `
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define FUNCTION static inline __attribute__((always_inline))
`;

/** The constants of a tiling, and where a work-item stands in it. */
export const layout = ({ group, run, rows }: Tiling): string => `
#define GROUP ${group}
#define TEAM ${Math.min(32, group)}
#define RUN ${run}
#define ROWS ${rows}
#define TEAMS (GROUP / TEAM)
#define ITEMS (ROWS * RUN)
#define TILE (GROUP * ITEMS)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define EACH(index, count) ${run * rows <= 64 ? '_Pragma("unroll")' : ''} for (uint index = 0; index < (count); index++)
#define ME ${group > 1 ? '((uint)get_local_id(0))' : '0u'}
#define LANE (ME % TEAM)
#define MY_TEAM (ME / TEAM)
#define RUN_START(row) (((MY_TEAM * ROWS + (row)) * TEAM + LANE) * RUN)
#define SYNC() ${group > 1 ? 'barrier(CLK_LOCAL_MEM_FENCE)' : ''}
// A group of one work-item takes a span's last, short tile one element at a time, so its tiles are always whole.
#define TILES_END(begin, end) ${group > 1 ? '(end)' : '((end) - ((end) - (begin)) % TILE)'}
// Adds one to a counter in local memory.
#define TALLY(counter) ${group > 1 ? 'atomic_inc(&(counter))' : '(counter)++'}
`;

const wholeTile = ({ group }: Tiling): string => (group > 1 ? 'tile + TILE <= end' : 'true');

const lanesOf = (run: number): string[] => Array.from({ length: run }, (_, lane) => lane.toString(16));

/** The kernel parameters of operands, each after a comma. */
export const parametersOf = (operands: readonly Operand[]): string =>
  operands
    .map(({ name, type, buffer }) => `, ${buffer ? `global const ${type} *` : `${type} `}input_${name}`)
    .join('');

/** The operands as they are passed on, each after a comma. */
export const argumentsOf = (operands: readonly Operand[]): string =>
  operands.map(({ name }) => `, input_${name}`).join('');

/** The names that an item's function has: the operands, then the index unless an operand has taken its name. */
export const namesOf = (operands: readonly Operand[]): string[] => [
  ...new Set([...operands.map(({ name }) => name), 'i']),
];

/** Defines `NAME_of`, which makes an item from one element of each operand. */
export function itemFunction(
  name: string,
  type: string,
  operands: readonly Operand[],
  body: Expression | string,
): string {
  const typeAt = (at: number): string => (operands[at] ? ELEMENTS[operands[at].type].computed : 'long');
  const parameters = namesOf(operands).map((each, at) => `${typeAt(at)} ${each}`);
  if (typeof body !== 'string') return body.define(type, `${name}_of`, parameters);
  return `FUNCTION ${type} ${name}_of(${parameters.join(', ')}) { return ${body}; }\n`;
}

/**
 * Defines the loads of the items that `NAME_of` makes: `NAME_at` gives one, `NAME_whole` this work-item's part of
 * a whole tile, and `NAME_tile` its part of any tile before `TILES_END`, with `padding` from `end` on.
 */
export function loads(name: string, type: string, operands: readonly Operand[], tiling: Tiling): string {
  const { run } = tiling;
  const [parameters, passed] = [parametersOf(operands), argumentsOf(operands)];
  const call = (index: string, element: (operand: Operand) => string): string => {
    const values = operands.map((each) => (each.buffer ? element(each) : `input_${each.name}`));
    return `${name}_of(${[...values, index].slice(0, namesOf(operands).length).join(', ')})`;
  };
  const one = ({ name, type }: Operand): string =>
    type === 'half' ? `vload_half(0, input_${name} + at)` : `input_${name}[at]`;
  const vector = ({ name, type }: Operand): string =>
    type === 'half'
      ? `const float${run} run_${name} = vloada_half${run}(0, input_${name} + at);`
      : `const ${type}${run} run_${name} = *(global const ${type}${run} *)(input_${name} + at);`;
  const item = (lane: string, k: number): string =>
    `items[row * RUN + ${k}] = ${call(`at + ${k}`, ({ name }) => `run_${name}.s${lane}`)};`;
  return `
FUNCTION ${type} ${name}_at(ulong at${parameters}) { return ${call('at', one)}; }

FUNCTION void ${name}_whole(${type} *items, ulong tile${parameters}) {
  EACH(row, ROWS) {
    const ulong at = tile + RUN_START(row);
    ${[...operands.filter(({ buffer }) => buffer).map(vector), ...lanesOf(run).map(item)].join('\n    ')}
  }
}

FUNCTION void ${name}_tile(${type} *items, ulong tile, ulong end, ${type} padding${parameters}) {
  if (${wholeTile(tiling)}) {
    ${name}_whole(items, tile${passed});
  } else {
    const uint size = end - tile;
    EACH(k, ITEMS) {
      const uint at = RUN_START(k / RUN) + k % RUN;
      items[k] = at < size ? ${name}_at(tile + at${passed}) : padding;
    }
  }
}
`;
}

/** Defines `store_at`, `store_whole` and `store_tile`, the twins of the loads, for a buffer of `type`. */
export function stores(type: ScalarName, tiling: Tiling): string {
  const { run } = tiling;
  const { computed } = ELEMENTS[type];
  const items = lanesOf(run).map((_, k) => `items[row * RUN + ${k}]`);
  const vector = `(${computed}${run})(${items.join(', ')})`;
  return `
FUNCTION void store_at(global ${type} *output, ulong at, ${computed} item) {
  ${type === 'half' ? 'vstore_half(item, 0, output + at)' : 'output[at] = item'};
}

FUNCTION void store_whole(global ${type} *output, ulong tile, const ${computed} *items) {
  EACH(row, ROWS) {
    global ${type} *at = output + tile + RUN_START(row);
    ${type === 'half' ? `vstorea_half${run}(${vector}, 0, at)` : `*(global ${type}${run} *)at = ${vector}`};
  }
}

FUNCTION void store_tile(global ${type} *output, ulong tile, ulong end, const ${computed} *items) {
  if (${wholeTile(tiling)}) {
    store_whole(output, tile, items);
  } else {
    const uint size = end - tile;
    EACH(k, ITEMS) {
      const uint at = RUN_START(k / RUN) + k % RUN;
      if (at < size) store_at(output, tile + at, items[k]);
    }
  }
}
`;
}

/** Statements that set `begin` and `end` to the span of a group, from the parameters `span` and `n`. */
export const spanOf = (group = 'get_group_id(0)'): string =>
  `const ulong begin = ${group} * span, end = min(begin + span, n);`;
