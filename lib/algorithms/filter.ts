import type { DeviceBuffer, ScalarName } from 'opencl-ts';
import { checkBuffer } from './checks';
import { ELEMENTS } from './elements';
import { Expression } from './expression';
import { bufferInput, type Inputs, NamedInputs, signatureOf } from './inputs';
import { type AlgorithmOptions, Job, optionNames } from './job';
import { monoid } from './kernels/fold';
import { withTotals } from './kernels/reduce';
import * as tiles from './kernels/tiles';
import type { Tiling } from './shape';

/** Options of {@link filter}. */
export interface FilterOptions extends AlgorithmOptions {
  /** Scalars, and other buffers of the same length, for the predicate to use. */
  readonly inputs?: Inputs;
}

const OPTIONS = optionNames('inputs');

// A group gathers each tile's elements in local memory, and writes them out together.
const staged = (bits: string, inputs: string): string => `
  local ${bits} stage[TILE + GROUP];
  for (ulong tile = begin; tile < end; tile += TILE) {
    uint keeps[ITEMS], runs[ROWS];
    ${bits} elements[ITEMS];
    item_tile(keeps, tile, end, 0${inputs});
    bits_tile(elements, tile, end, 0, from);
    EACH(row, ROWS) runs[row] = 0;
    EACH(k, ITEMS) runs[k / RUN] += keeps[k];
    const uint count = min(tile_scan(runs, 0, shared), room);
    EACH(k, ITEMS) {
      stage[keeps[k] ? runs[k / RUN] : TILE + ME] = elements[k];
      runs[k / RUN] += keeps[k];
    }
    SYNC();
    for (uint k = ME; k < count; k += GROUP) to[k] = stage[k];
    SYNC();
    to += count;
    room -= count;
  }`;

// A lone work-item writes every element, and moves on past those that it keeps.
const direct = (inputs: string): string => `
  ulong at = begin, kept = 0;
  for (; at + RUN <= end && kept + RUN <= room; at += RUN)
    EACH(k, RUN) {
      to[kept] = from[at + k];
      kept += item_at(at + k${inputs});
    }
  for (; at < end && kept < room; at++)
    if (item_at(at${inputs})) to[kept++] = from[at];`;

// `reduce` counts what each span keeps, so the result is allocated at its exact size. `compact` moves plain bits.
function source(predicate: Expression, inputs: tiles.Operand[], tiling: Tiling): string {
  const { bits } = ELEMENTS[inputs[0]!.type];
  const elements = [{ name: 'bits', type: bits, buffer: true }];
  const item = tiles.itemFunction('item', 'bool', inputs, predicate);
  const passed = tiles.argumentsOf(inputs);
  const counting = monoid('uint', 'return a + b;');
  return `${withTotals(counting, item, inputs, tiling)}
${tiles.itemFunction('bits', bits, elements, 'bits')}
${tiles.loads('bits', bits, elements, tiling)}
// The counts can add up to more than a uint holds, so those of every 2^32 elements are folded apart.
FUNCTION ulong kept_before(uint group, global const uint *counts, ulong span, local uint *shared) {
  const uint step = 0xffffffffUL / span;
  ulong before = 0;
  for (ulong first = 0; first < group; first += step)
    before += fold_totals(counts + first, min((ulong)step, group - first), 0, shared);
  return before;
}

KERNEL compact(global void *result, global const uint *counts, ulong n, ulong span${tiles.parametersOf(inputs)}) {
  local uint shared[SHARED];
  // The last spans go first, while the count has left them in the cache.
  const uint group = get_num_groups(0) - 1 - get_group_id(0);
  ${tiles.spanOf('group')}
  global const ${bits} *from = (global const ${bits} *)input_x;
  global ${bits} *to = (global ${bits} *)result + kept_before(group, counts, span, shared);
  // It also bounds the writes where the input has been changed since it was counted.
  uint room = counts[group];
  ${tiling.group > 1 ? staged(bits, passed) : direct(passed)}
}
`;
}

/**
 * A new buffer of the elements for which an OpenCL C predicate is true, in their order. In the predicate, `x` is
 * the element and `i` its index.
 *
 * @example `await filter(x, 'x > limit', { inputs: { limit: 0.5 } })`
 */
export async function filter<T extends ScalarName>(
  x: DeviceBuffer<T>,
  predicate: string,
  options: FilterOptions = {},
): Promise<DeviceBuffer<T>> {
  const { context, length, type } = checkBuffer('The buffer of filter()', x);
  const expression = new Expression('The predicate of filter()', predicate);
  using job = new Job('filter()', context, options, OPTIONS);
  const given = new NamedInputs('filter()', options.inputs ?? {});
  given.match('the buffer to filter', context, length);
  const others = given.all(type);
  if (others.some(({ name }) => name === 'x'))
    throw new TypeError("An input of filter() cannot be named 'x', which is the element");
  const inputs = [bufferInput('x', x), ...others];
  const values = inputs.map(({ value }) => value);

  const tiling = job.tiling('filter', type, ...given.buffers.map((input) => input.type));
  const kernels = await job.kernels({
    key: `filter ${signatureOf(inputs)} ${predicate}`,
    source: () => source(expression, inputs, tiling),
    explain: (error, program) => expression.explain(error, program, tiles.namesOf(inputs)),
  });
  const { span, groups } = tiling.split(length);
  const counts = job.buffer('uint', groups);
  job.launch(kernels.reduce!, [counts, length, span, 0, ...values], tiling, groups);
  const kept = (await job.read(counts, groups)) as Uint32Array;
  let total = 0;
  for (let group = 0; group < groups; group++) total += kept[group]!;
  const output = job.buffer(x.type, total);
  if (total > 0) await job.run(kernels.compact!, [output, counts, length, span, ...values], tiling, groups);
  return job.keep(output);
}
