import type { ScalarName } from 'opencl-ts';
import { ELEMENTS, isFloating } from '../elements';
import type { Tiling } from '../shape';
import { layout, PRELUDE, spanOf, stores } from './tiles';

/** Philox4x32 with 10 rounds (Salmon, Moraes, Dror and Shaw, 2011). It replaces a counter with its random words. */
export const PHILOX = `
FUNCTION void philox(uint *words, uint key0, uint key1) {
  _Pragma("unroll") for (uint round = 0; round < 10; round++) {
    const ulong first = (ulong)0xD2511F53u * words[0], second = (ulong)0xCD9E8D57u * words[2];
    words[0] = (uint)(second >> 32) ^ words[1] ^ key0;
    words[1] = (uint)second;
    words[2] = (uint)(first >> 32) ^ words[3] ^ key1;
    words[3] = (uint)first;
    key0 += 0x9E3779B9u;
    key1 += 0xBB67AE85u;
  }
}
`;

/** The type whose size is the number of random bytes that one element takes. */
export const drawnType = (type: ScalarName): ScalarName => ELEMENTS[type].computed;

/** Element `k` of a run, uniform, from the run's random `words`. Every step is exact, so all devices agree. */
function uniform(type: ScalarName, normal: boolean): string {
  const { size } = ELEMENTS[drawnType(type)];
  const bits = size === 8 ? '((ulong)words[2 * k + 1] << 32 | words[2 * k])' : `words[k * ${size} / 4]`;
  if (!isFloating(type)) return size < 4 ? `${bits} >> (k * ${size} % 4 * 8)` : bits;
  if (type === 'double') return `(long)(${bits} >> 11) * 0x1p-53`;
  return type === 'half' && !normal ? `(int)(${bits} >> 21) * 0x1p-11f` : `(int)(${bits} >> 8) * 0x1p-24f`;
}

// Box and Muller's transform, on neighbouring pairs.
const NORMAL = `
      EACH(k, RUN / 2) {
        const T radius = sqrt(-2 * log(1 - run[2 * k])), angle = 2 * run[2 * k + 1];
        run[2 * k] = radius * cospi(angle);
        run[2 * k + 1] = radius * sinpi(angle);
      }`;

/** Block `b` of the stream is Philox of the counter `b`, and the elements take its bytes in order. */
export const randomProgram = (type: ScalarName, normal: boolean, tiling: Tiling): string => `${PRELUDE}
${layout(tiling)}
${stores(type, tiling)}
${PHILOX}
#define T ${drawnType(type)}
#define BLOCKS (RUN * sizeof(T) / 16)
KERNEL random(global ${type} *output, ulong n, ulong span, ulong seed) {
  ${spanOf()}
  for (ulong tile = begin; tile < end; tile += TILE) {
    T items[ITEMS];
    EACH(row, ROWS) {
      T *run = items + row * RUN;
      uint words[4 * BLOCKS];
      EACH(k, BLOCKS) {
        const ulong block = (tile + RUN_START(row)) / RUN * BLOCKS + k;
        words[4 * k] = block;
        words[4 * k + 1] = block >> 32;
        words[4 * k + 2] = words[4 * k + 3] = 0;
        philox(words + 4 * k, seed, seed >> 32);
      }
      EACH(k, RUN) run[k] = ${uniform(type, normal)};${normal ? NORMAL : ''}
    }
    store_tile(output, tile, end, items);
  }
}
`;
