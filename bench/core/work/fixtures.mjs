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

let host = new Uint8Array(0);

/** An ordinary array. Its memory is reused, since first touching it takes longer than a transfer. */
export function hostArray(bytes) {
  if (host.length < bytes) host = new Uint8Array(bytes);
  return host.subarray(0, bytes);
}

/** Fills a byte array with new random bytes, and gives a function that expects an array to hold them. */
function randomize({ buffer, byteOffset, length }) {
  // The period is prime, so that no misplaced chunk can look right.
  const period = randomBytes(65521);
  Buffer.from(buffer, byteOffset, length).fill(period);
  return (array) => {
    for (let at = 0; at < length; at += period.length) {
      expectSame(array.subarray(at, at + period.length), period.subarray(0, length - at));
    }
  };
}

/**
 * A buffer to transfer `array` to or from, again and again. `act` is the transfer, and `check` expects the
 * bytes to have arrived. `direction` is 'write', 'read' or 'fresh' (a read that allocates its array).
 */
export async function repeatedTransfer(api, array, direction) {
  const expect = randomize(array);
  const buffer = api.createUninitialized('uchar', array.length);
  let result = array;
  const acts = {
    write: () => api.write(buffer, array),
    read: () => api.read(buffer, array),
    fresh: async () => (result = await api.readFresh(buffer, array.length)),
  };
  if (direction !== 'write') {
    await acts.write();
    array.fill(0);
  }

  async function check() {
    if (direction === 'write') await api.read(buffer, array.fill(0));
    expect(result);
    api.dispose(buffer);
  }
  return { act: acts[direction], check };
}
