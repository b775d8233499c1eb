// Inputs whose right results are known.
import { randomBytes } from 'node:crypto';
import { expectSame } from '../../harness/worker.mjs';

/** The work-items in a small launch. */
export const items = 64;

/**
 * Buffers for the `add` kernels: x holds ones and y starts at zero. `next()` gives a new value of `a` and counts
 * it; `check()` expects each element of y to be the total, and disposes the buffers.
 */
export async function tally(api, length = items) {
  const [x, y] = [api.create('uint', length), api.create('uint', length)];
  const ones = new Uint32Array(length).fill(1);
  const output = new Uint32Array(length);
  await api.write(x, ones);
  await api.write(y, output);
  let a = 0;
  let total = 0;
  const count = (value) => ((total = (total + value) | 0), value);
  const expected = () => new Uint32Array(length).fill(total);

  async function check() {
    await api.read(y, output);
    expectSame(output, expected());
    api.dispose(x);
    api.dispose(y);
  }
  return { x, y, count, next: () => count((a = (a + 1) & 255)), expected, check };
}

let arrays = [];

/**
 * Two touched host arrays: `input` holds bytes that no earlier call gave, and `output` holds zeros.
 * Their memory is reused, since first touching it takes longer than a transfer.
 */
export function hostArrays(bytes) {
  if (!(arrays[0]?.length >= bytes)) arrays = [Buffer.alloc(bytes), Buffer.alloc(bytes)];
  // The period is prime, so that no misplaced chunk can look right.
  arrays[0].fill(randomBytes(65521), 0, bytes);
  arrays[1].fill(0, 0, bytes);
  const [input, output] = arrays.map((array) => new Uint8Array(array.buffer, 0, bytes));
  return { input, output };
}
