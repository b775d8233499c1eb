// The three primitives through which the work-items of a team talk to each other. They are the only source that
// differs between vendors. Every work-item of the group must reach each call.
import type { Tiling } from '../shape';

function choose({ group, shape }: Tiling, solo: string, ptx: string, portable: string): string {
  return group === 1 ? solo : shape.ptx ? ptx : portable;
}

/** Defines `from_lane`, which gives the `value` (of type `A`) of another lane. `exchange` holds EXCHANGE of them. */
export function shuffle(tiling: Tiling): string {
  const body = choose(
    tiling,
    'return value;',
    `union { A whole; uint words[(sizeof(A) + 3) / 4]; } parts;
  parts.words[0] = 0;
  parts.whole = value;
  EACH(word, sizeof parts / 4)
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(parts.words[word]) : "r"(lane));
  return parts.whole;`,
    `exchange[ME] = value;
  SYNC();
  value = exchange[ME - LANE + lane % TEAM];
  SYNC();
  return value;`,
  );
  return `
#define EXCHANGE ${choose(tiling, '1', '1', 'GROUP')}
// Unless it is volatile, PoCL 7.1 optimises some exchanges into wrong results.
FUNCTION A from_lane(A value, uint lane, volatile local A *exchange) {
  ${body}
}
`;
}

/** Defines `TEAM_SYNC`, which orders a team's accesses to local memory. */
export const teamSync = (tiling: Tiling): string =>
  `#define TEAM_SYNC() ${choose(tiling, '', 'asm volatile("bar.warp.sync -1;" ::: "memory")', 'SYNC()')}\n`;

/**
 * Defines `lanes_with`, which gives a bit for each lane that has the same 8-bit `digit`. `masks` is the team's own
 * MASKS words of zeros. A `TEAM_SYNC` must come between two calls.
 */
export function match(tiling: Tiling): string {
  const body = choose(
    tiling,
    'return 1;',
    `uint lanes = ~0u;
  EACH(bit, 8) {
    uint alike;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                 : "=r"(alike) : "r"(digit & 1u << bit));
    lanes &= alike;
  }
  return lanes;`,
    `atomic_or(masks + digit, 1u << LANE);
  TEAM_SYNC();
  const uint lanes = masks[digit];
  TEAM_SYNC();
  if (lanes >> LANE == 1) masks[digit] = 0;
  return lanes;`,
  );
  return `
#define MASKS ${choose(tiling, '0', '0', '256')}
FUNCTION uint lanes_with(uint digit, local uint *masks) {
  ${body}
}
`;
}
