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

/** Item `k`, uniform, from a work-item's random `words`. Every step is exact, so all devices agree. */
function uniform(type: ScalarName, normal: boolean): string {
  const { size } = ELEMENTS[drawnType(type)];
  const bits = size === 8 ? '((ulong)words[2 * k + 1] << 32 | words[2 * k])' : `words[k * ${size} / 4]`;
  if (!isFloating(type)) return size < 4 ? `${bits} >> (k * ${size} % 4 * 8)` : bits;
  if (type === 'double') return `(long)(${bits} >> 11) * 0x1p-53`;
  return type === 'half' && !normal ? `(int)(${bits} >> 21) * 0x1p-11f` : `(int)(${bits} >> 8) * 0x1p-24f`;
}

// Box and Muller's transform, on neighbouring pairs. It works on whole runs, for a CPU's vector functions.
function normalise(type: ScalarName, run: number): string {
  const half = `${type}${run > 2 ? run / 2 : ''}`;
  return `
    EACH(row, ROWS) {
      ${type}${run} run = vload${run}(row, items);
      const ${half} radius = sqrt(-2 * log(1 - run.even)), angle = (run.odd - 0.5f) * (2 * ${type === 'double' ? 'M_PI' : 'M_PI_F'});
      run.even = -radius * cos(angle);
      run.odd = -radius * sin(angle);
      vstore${run}(run, row, items);
    }`;
}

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
    uint words[ROWS * BLOCKS * 4];
    EACH(k, ROWS * BLOCKS) {
      const ulong block = tile / RUN * BLOCKS + ${tiling.group > 1 ? 'RUN_START(k / BLOCKS) / RUN * BLOCKS + k % BLOCKS' : 'k'};
      uint own[4] = { block, block >> 32, 0, 0 };
      philox(own, seed, seed >> 32);
      for (uint word = 0; word < 4; word++) words[4 * k + word] = own[word];
    }
    T items[ITEMS];
    EACH(k, ITEMS) items[k] = ${uniform(type, normal)};${normal ? normalise(drawnType(type), tiling.run) : ''}
    if (tile < TILES_END(begin, end)) store_tile(output, tile, end, items);
    else for (uint k = 0; k < end - tile; k++) store_at(output, tile + k, items[k]);
  }
}
`;
