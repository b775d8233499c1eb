// Folds and scans across a group, for a type `A` and an associative `combine`. All of them keep the order of their
// operands, and combine them in an order that depends only on the length, so that rounding is the same on every run.
import type { ScalarName } from 'opencl-ts';
import type { Tiling } from '../shape';
import { shuffle } from './team';

/** An associative operator on a type. */
export interface Monoid {
  readonly type: string;
  /** Defines `combine(a, b)`. */
  readonly source: string;
  /** Whether the operands may change places. */
  readonly commutes: boolean;
  /** Whether the order of combining changes the rounding. */
  readonly rounds: boolean;
  /** The type, where the operator is plain addition. */
  readonly adds?: ScalarName;
}

/** A monoid of the library's own. `body` is statements that return the result. */
export const monoid = (type: string, body: string, rounds = false): Monoid => ({
  type,
  source: `FUNCTION ${type} combine(${type} a, ${type} b) { ${body} }\n`,
  commutes: true,
  rounds,
});

// A series is folded like a binary counter, so that the error grows with the logarithm of its length.
const PAIRWISE_SERIES = `
typedef struct { A levels[28]; } Series;
FUNCTION void append(Series *series, uint count, A value) {
  uint level = 0;
  for (; count >> level & 1; level++) value = combine(series->levels[level], value);
  series->levels[level] = value;
}
FUNCTION A series_total(const Series *series, uint count, A identity) {
  A total = identity;
  for (uint level = 0; count >> level; level++)
    if (count >> level & 1) total = combine(series->levels[level], total);
  return total;
}`;

const PLAIN_SERIES = `
typedef A Series;
FUNCTION void append(Series *series, uint count, A value) { *series = count ? combine(*series, value) : value; }
FUNCTION A series_total(const Series *series, uint count, A identity) { return count ? *series : identity; }`;

/** Defines `A` and the functions on it. `combine` must have been defined. */
export const folds = ({ type, rounds }: Monoid, tiling: Tiling): string => `
#define A ${type}
${shuffle(tiling)}
${rounds ? PAIRWISE_SERIES : PLAIN_SERIES}

// A kernel declares \`local A shared[SHARED]\` for the functions below.
#define SHARED (TEAMS + EXCHANGE)

// Folds \`count\` values, a power of two, as a tree. It overwrites them.
#define FOLD_TREE(values, count) \\
  EACH(level, 4) EACH(k, (count) >> (level + 1)) (values)[k] = combine((values)[2 * k], (values)[2 * k + 1]);

// Gives the fold of the earlier lanes' values, and sets *total to that of all.
FUNCTION A team_scan(A value, A *total, A identity, local A *shared) {
  for (uint step = 1; step < TEAM; step *= 2) {
    const A earlier = from_lane(value, LANE - step, shared + TEAMS);
    if (LANE >= step) value = combine(earlier, value);
  }
  *total = from_lane(value, TEAM - 1, shared + TEAMS);
  value = from_lane(value, LANE - 1, shared + TEAMS);
  return LANE == 0 ? identity : value;
}

// Gives the fold of the earlier teams' totals, and replaces *total with that of all.
FUNCTION A across_teams(A *total, A identity, local A *shared) {
  A before = identity;
#if TEAMS > 1
  if (LANE == 0) shared[MY_TEAM] = *total;
  SYNC();
  A all = shared[0];
  EACH(team, TEAMS - 1) {
    if (team + 1 == MY_TEAM) before = all;
    all = combine(all, shared[team + 1]);
  }
  SYNC();
  *total = all;
#endif
  return before;
}

// As team_scan, for the whole group.
FUNCTION A group_scan(A value, A *total, A identity, local A *shared) {
  value = team_scan(value, total, identity, shared);
  return combine(across_teams(total, identity, shared), value);
}

// Replaces the total of each of this work-item's runs with the fold of what precedes the run in its tile.
// Gives the total of the tile.
FUNCTION A tile_scan(A *runs, A identity, local A *shared) {
  A total = identity;
  EACH(row, ROWS) {
    A own;
    runs[row] = combine(total, team_scan(runs[row], &own, identity, shared));
    total = combine(total, own);
  }
#if TEAMS > 1
  const A before = across_teams(&total, identity, shared);
  EACH(row, ROWS) runs[row] = combine(before, runs[row]);
#endif
  return total;
}

// The fold of the first \`count\` totals that the groups of an earlier launch have left.
FUNCTION A fold_totals(global const A *totals, uint count, A identity, local A *shared) {
  const uint share = (count + GROUP - 1) / GROUP, first = ME * share;
  A total = identity;
#if GROUP == 1
  Series series;
  for (uint k = 0; k < count; k++) append(&series, k, totals[k]);
  total = series_total(&series, count, identity);
#else
  for (uint k = first; k < min(first + share, count); k++) total = combine(total, totals[k]);
#endif
  group_scan(total, &total, identity, shared);
  return total;
}
`;
