import type { Tiling } from '../shape';
import { folds, type Monoid } from './fold';
import { argumentsOf, layout, loads, type Operand, parametersOf, PRELUDE, spanOf } from './tiles';

// Each lane of a run has its own accumulator, which is what a vector unit needs.
const inAnyOrder = (inputs: string): string => `
  const ulong whole = end - (end - begin) % TILE;
  for (ulong tile = begin; tile < whole;) {
    A lanes[RUN];
    EACH(k, RUN) lanes[k] = identity;
    for (const ulong stop = min(tile + 16 * TILE, whole); tile < stop; tile += TILE) {
      A items[ITEMS];
      item_whole(items, tile${inputs});
      EACH(row, ROWS - 1) EACH(k, RUN) items[k] = combine(items[k], items[(row + 1) * RUN + k]);
      EACH(k, RUN) lanes[k] = combine(lanes[k], items[k]);
    }
    FOLD_TREE(lanes, RUN)
    append(&series, count++, lanes[0]);
  }
  A total = identity;
  for (ulong at = whole + ME; at < end; at += GROUP) total = combine(total, item_at(at${inputs}));
  group_scan(combine(series_total(&series, count, identity), total), &total, identity, shared);`;

const inOrder = (inputs: string): string => `
  const ulong tiled = TILES_END(begin, end);
  for (ulong tile = begin; tile < tiled; tile += TILE) {
    A items[ITEMS], runs[ROWS];
    item_tile(items, tile, end, identity${inputs});
    EACH(row, ROWS) {
      FOLD_TREE(items + row * RUN, RUN)
      runs[row] = items[row * RUN];
    }
    append(&series, count++, tile_scan(runs, identity, shared));
  }
  A total = identity;
  for (ulong at = tiled; at < end; at++) total = combine(total, item_at(at${inputs}));
  total = combine(series_total(&series, count, identity), total);`;

/**
 * A program up to its kernel `reduce`, which leaves the fold of each group's span in `totals`.
 * `item` defines `item_of`, which makes an `A` from the operands.
 */
export const withTotals = (
  monoid: Monoid,
  item: string,
  operands: readonly Operand[],
  tiling: Tiling,
): string => `${PRELUDE}${item}${monoid.source}
${layout(tiling)}
${folds(monoid, tiling)}
${loads('item', 'A', operands, tiling)}
KERNEL reduce(global A *totals, ulong n, ulong span, A identity${parametersOf(operands)}) {
  local A shared[SHARED];
  ${spanOf()}
  Series series;
  uint count = 0;
  ${(monoid.commutes ? inAnyOrder : inOrder)(argumentsOf(operands))}
  if (ME == 0) totals[get_group_id(0)] = total;
}
`;

/** One group folds the totals into the first. */
export const FINISH = `
KERNEL finish(global A *totals, uint count, A identity) {
  local A shared[SHARED];
  const A total = fold_totals(totals, count, identity, shared);
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (ME == 0) totals[0] = total;
}
`;
