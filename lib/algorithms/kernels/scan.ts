import type { ScalarName } from 'opencl-ts';
import type { Tiling } from '../shape';
import type { Monoid } from './fold';
import { runs } from './runs';
import { argumentsOf, type Operand, parametersOf, spanOf, stores } from './tiles';

const LEVELS = 4;

/** The most tiles that one pass can chain. */
export const MOST_CHAINED = 32 ** LEVELS;

/** The 64-bit words of the board for `tiles` tiles whose totals have `size` bytes. */
export const boardWords = (tiles: number, size: number): number =>
  (tiles + (LEVELS - 1) * ((tiles >> 5) + 1)) * Math.ceil(size / 4);

// Level 0 of the board has the total of each tile, and each further level the total of every 32 entries of the one
// below. What precedes a tile is at most 31 entries of each level, and one team fetches each level's. Unlike a
// look-back that takes whichever prefix is ready first, this rounds the same way on every run.
const LOOK_BACK = `
#define LEVELS ${LEVELS}
#define WORDS ((sizeof(A) + 3) / 4)
typedef union { A whole; uint words[WORDS]; } Parts;

FUNCTION volatile global ulong *entry(volatile global ulong *board, uint level, uint index) {
  const uint tiles = get_num_groups(0);
  return board + (level == 0 ? index : tiles + (level - 1) * (tiles / 32 + 1) + index) * WORDS;
}

// Each word carries its own mark of being ready, so no fence is needed.
FUNCTION void post(volatile global ulong *to, A value) {
  Parts parts;
  parts.words[0] = 0;
  parts.whole = value;
  EACH(word, WORDS) to[word] = upsample(1u, parts.words[word]);
}

FUNCTION A fetch(volatile global ulong *from) {
  Parts parts;
  EACH(word, WORDS) {
    ulong seen;
    do seen = from[word]; while (seen >> 32 == 0);
    parts.words[word] = (uint)seen;
  }
  return parts.whole;
}

FUNCTION A look_back(volatile global ulong *board, A own, A identity, local A *shared) {
  const uint tile = get_group_id(0), place = MY_TEAM < LEVELS ? tile >> 5 * MY_TEAM : 0;
  if (ME == 0) post(entry(board, 0, tile), own);
  A earlier = identity;
  if (LANE < place % 32) earlier = fetch(entry(board, MY_TEAM, place / 32 * 32 + LANE));
  team_scan(earlier, &earlier, identity, shared);
  if (ME == 0 && tile % 32 == 31) post(entry(board, 1, tile / 32), combine(earlier, own));
  if (LANE == 0) shared[MY_TEAM] = earlier;
  SYNC();
  A before = shared[0];
  for (uint level = 1; level < LEVELS; level++) {
    before = combine(shared[level], before);
    const uint shift = 5 * (level + 1);
    if (ME == 0 && level + 1 < LEVELS && (tile + 1) % (1u << shift) == 0)
      post(entry(board, level + 1, tile >> shift), combine(before, own));
  }
  return before;
}`;

const SHIFT = `
    EACH(k, RUN - 1) run[RUN - 1 - k] = run[RUN - 2 - k];
    run[0] = identity;`;

/**
 * The kernels that follow `withTotals`. `scan` takes what precedes its span from the totals of `reduce`.
 * `scan_chained`, where the shape allows it, has one tile in each group and needs no earlier pass.
 */
export function scanKernels(
  monoid: Monoid,
  type: ScalarName,
  operands: readonly Operand[],
  exclusive: boolean,
  tiling: Tiling,
): string {
  const [parameters, inputs] = [parametersOf(operands), argumentsOf(operands)];
  const chained = `${LOOK_BACK}

KERNEL scan_chained(global ${type} *output, global ulong *board, ulong n, A identity${parameters}) {
  local A shared[SHARED];
  const ulong tile = (ulong)get_group_id(0) * TILE;
  A items[ITEMS], runs[ROWS];
  item_tile(items, tile, n, identity${inputs});
  const A total = scan_within(items, runs, identity, shared);
  store_after(look_back(board, total, identity, shared), items, runs, identity, output, tile, n);
}`;
  return `${stores(type, tiling)}
${runs(monoid, tiling)}
// Scans each run, sets \`runs\` to what precedes each in the tile, and gives the tile's total.
FUNCTION A scan_within(A *items, A *runs, A identity, local A *shared) {
  EACH(row, ROWS) {
    A *run = items + row * RUN;
    scan_run(run);
    runs[row] = run[RUN - 1];
  }
  return tile_scan(runs, identity, shared);
}

FUNCTION void store_after(A before, A *items, const A *runs, A identity, global ${type} *output, ulong tile, ulong end) {
  EACH(row, ROWS) {
    A *run = items + row * RUN;${exclusive ? SHIFT : ''}
    follow(combine(before, runs[row]), run);
  }
  store_tile(output, tile, end, items);
}

KERNEL scan(global ${type} *output, global const A *totals, ulong n, ulong span, A identity${parameters}) {
  local A shared[SHARED];
  ${spanOf()}
  // What precedes a tile is kept in three parts, so that a small total is not rounded away against a large one.
  A before = fold_totals(totals, get_group_id(0), identity, shared), passed = identity;
  const ulong tiled = TILES_END(begin, end);
  for (ulong tile = begin; tile < tiled;) {
    const A start = combine(before, passed);
    A recent = identity;
    for (const ulong stop = min(tile + 256 * TILE, tiled); tile < stop; tile += TILE) {
      A items[ITEMS], runs[ROWS];
      item_tile(items, tile, end, identity${inputs});
      const A total = scan_within(items, runs, identity, shared);
      store_after(combine(start, recent), items, runs, identity, output, tile, end);
      recent = combine(recent, total);
    }
    passed = combine(passed, recent);
  }
  before = combine(before, passed);
  passed = identity;
  for (ulong at = tiled; at < end; at++) {
    const A earlier = passed;
    passed = combine(earlier, item_at(at${inputs}));
    store_at(output, at, combine(before, ${exclusive ? 'earlier' : 'passed'}));
  }
}
${tiling.shape.chained ? chained : ''}
`;
}
