import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';

/** Where each element of a box lies in a flat array, in order: the reference for rectangles and images. */
export function indicesOf(
  [width, height = 1, depth = 1]: readonly number[],
  { origin: [x = 0, y = 0, z = 0] = [] as number[], rowPitch = width, slicePitch = rowPitch * height } = {},
) {
  const indices = new Uint32Array(width * height * depth);
  for (let k = 0, n = 0; k < depth; k++) {
    for (let j = 0; j < height; j++) {
      for (let i = 0; i < width; i++) indices[n++] = (z + k) * slicePitch + (y + j) * rowPitch + x + i;
    }
  }
  return indices;
}

/** A copy of `target` in which the elements at `to` are those of `source` at `from`. */
export function moved(target, to: Uint32Array, source, from: Uint32Array) {
  const result = target.slice();
  for (let n = 0; n < to.length; n++) result[to[n]] = source[from[n]];
  return result;
}

export const counting = (length: number, first = 0) => new Int32Array(length).map((_, i) => first + i);

let info;

/** `test`, or `test.skip` where the device lacks a feature. Jest must know at once, so another process asks. */
export function testIf(has: (info) => unknown) {
  const script = `require('opencl-ts').Device.select().then(({ info }) => console.log(JSON.stringify(info)))`;
  const options = { cwd: resolve(__dirname, '../..'), env: process.env, encoding: 'utf8' as const };
  info ??= JSON.parse(execFileSync(process.execPath, ['-e', script], options));
  return has(info) ? test : test.skip;
}
