import type { DeviceBuffer, ScalarName } from 'opencl-ts';
import { checkInteger, outOfRange, wrongType } from '../errors/misuse';
import { checkBuffer, checkCountable } from './checks';
import { Edges } from './edges';
import { ELEMENTS, isFloating } from './elements';
import { type AlgorithmOptions, Job, optionNames } from './job';
import * as tiles from './kernels/tiles';
import type { Tiling } from './shape';

/** Options of {@link histogram}. */
export interface HistogramOptions extends AlgorithmOptions {
  /** How many bins of equal width; at most 2^20. */
  readonly bins: number;
  /** The lower edge of the first bin and the upper edge of the last. */
  readonly range: readonly [low: number, high: number];
}

const OPTIONS = optionNames('bins', 'range');
const MOST_BINS = 2 ** 20;

// The bin is estimated in float. Where that is too close to call, the table of edges decides, so that the counts
// are exact and the same on every device. A group counts in local memory if the bins fit there.
function source(type: ScalarName, inLocal: boolean, tiling: Tiling): string {
  const { computed, bits } = ELEMENTS[type];
  const operands = [{ name: 'x', type, buffer: true }];
  const distance = isFloating(type) ? 'x - first' : `(${bits})((${bits})x - (${bits})first)`;
  return `${tiles.PRELUDE}${tiles.itemFunction('item', computed, operands, 'x')}
${tiles.layout(tiling)}
${tiles.loads('item', computed, operands, tiling)}
#define T ${computed}
#define UNSURE 0x80000000u
// The bin, marked if it is only a guess; one past the last for an element outside. It has no branch, so it vectorizes.
FUNCTION uint estimate(T x, uint top, T first, T last, float scale, float offset, float margin) {
  const float place = (float)(${distance}) * scale + offset, most = (int)top;
  // Every comparison fails for NaN, which an overflow can give.
  const int guess = ((place < most) & (place >= 0)) ? place : most;
  const float within = place - guess;
  const bool sure = (within > margin) & (within < 1 - margin), inside = (x >= first) & (x <= last);
  return inside ? guess | (sure ? 0 : UNSURE) : top + 1;
}

FUNCTION uint look_up(T x, global const T *edges, uint guess, uint top) {
  if (x >= edges[guess] && (guess == top || x < edges[guess + 1])) return guess;
  uint low = 0, high = top;
  while (low < high) {
    const uint middle = (low + high + 1) / 2;
    if (x >= edges[middle]) low = middle;
    else high = middle - 1;
  }
  return low;
}

FUNCTION void count(T x, uint bin, global const T *edges, uint top, global uint *counts, local uint *tallies) {
  if (bin & UNSURE) bin = look_up(x, edges, bin - UNSURE, top);
  ${inLocal ? 'TALLY(tallies[bin])' : 'if (bin <= top) atomic_inc(counts + bin)'};
}

#define ESTIMATE(x) estimate(x, top, first, last, scale, offset, margin)
KERNEL histogram(global uint *counts, local uint *tallies, ulong n, ulong span, global const T *edges, uint top,
                 T first, T last, float scale, float offset, float margin${tiles.parametersOf(operands)}) {
  ${tiles.spanOf()}
  const uint local_bins = ${inLocal ? 'top + 1' : '0'};
  for (uint bin = ME; bin <= local_bins; bin += GROUP) tallies[bin] = 0;
  SYNC();
  ulong tile = begin;
  for (; tile + TILE <= end; tile += TILE) {
    T items[ITEMS];
    uint bins[ITEMS];
    item_whole(items, tile, input_x);
    EACH(k, ITEMS) bins[k] = ESTIMATE(items[k]);
    EACH(k, ITEMS) count(items[k], bins[k], edges, top, counts, tallies);
  }
  for (ulong at = tile + ME; at < end; at += GROUP) {
    const T item = item_at(at, input_x);
    count(item, ESTIMATE(item), edges, top, counts, tallies);
  }
  SYNC();
  for (uint bin = ME; bin < local_bins; bin += GROUP)
    if (tallies[bin]) atomic_add(counts + bin, tallies[bin]);
}
`;
}

function checkRange(range: unknown): [number, number] {
  const subject = "The option 'range' of histogram()";
  if (!Array.isArray(range) || range.length !== 2 || range.some((each) => typeof each !== 'number'))
    throw wrongType(subject, 'two numbers, [low, high]', range);
  const [low, high] = range as [number, number];
  if (low < high && Number.isFinite(high - low)) return [low, high];
  throw outOfRange(subject, 'finite, with low below high', range);
}

/**
 * Counts the elements in bins of equal width. Bin `b` starts at `low + (high - low) * b / bins` and ends before the
 * next; the last one includes `high`. NaN and elements outside the range are not counted.
 */
export async function histogram(
  x: DeviceBuffer<ScalarName>,
  options: HistogramOptions,
): Promise<DeviceBuffer<'uint'>> {
  const subject = 'The buffer of histogram()';
  const { context, length, type } = checkBuffer(subject, x);
  checkCountable(subject, x);
  using job = new Job('histogram()', context, options, OPTIONS);
  const bins = checkInteger("The option 'bins' of histogram()", options.bins, 1, MOST_BINS);
  const { computed } = ELEMENTS[type];
  const edges = new Edges(computed, bins, ...checkRange(options.range));
  const tiling = job.tiling('histogram', type);
  const inLocal = 4 * bins <= (3 / 4) * job.queue.device.info.localMemSize;
  const kernels = await job.kernels({
    key: `histogram ${type} ${inLocal}`,
    source: () => source(type, inLocal, tiling),
  });

  const counts = job.buffer('uint', bins, true);
  if (edges.empty) return job.keep(counts);
  const { starts, last, scale, offset, margin } = edges;
  const table = job.upload(computed, starts);
  // Clearing and adding up a group's own bins should cost less than counting into them.
  const { span, groups } = tiling.split(length, inLocal ? bins : 0);
  const args = [table, starts.length - 1, starts[0], last, scale, offset, margin, x];
  await job.run(kernels.histogram!, [counts, inLocal ? bins + 1 : 1, length, span, ...args], tiling, groups);
  return job.keep(counts);
}
