import { Context, type Program } from 'opencl-ts';

/** Kernels that many test files share, so that the program cache compiles them once. */
export const SOURCE = `
kernel void saxpy(float a, global const float *x, global float *y) {
  size_t i = get_global_id(0);
  y[i] += a * x[i];
}
kernel void add(global int *x, int amount) { x[get_global_id(0)] += amount; }
kernel void twice(global const int *from, global int *to) { to[get_global_id(0)] = 2 * from[get_global_id(0)]; }
kernel void churn(global uint *x, uint rounds) {
  uint v = x[0];
  for (uint i = 0; i < rounds; i++) v = (v ^ (v >> 7)) * 1664525u + 1013904223u;
  x[0] = v;
}`;

/** One context for a test file, on the driver under test, with `source` built in it. */
export function useContext(source: string = SOURCE) {
  const shared = {} as { context: Context; program: Program; kernels: Program['kernels'] };
  beforeAll(async () => {
    shared.context = await Context.create();
    shared.program = await shared.context.build(source);
    shared.kernels = shared.program.kernels;
  });
  afterAll(() => shared.context?.[Symbol.asyncDispose]());
  return shared;
}

/** Seeded bytes with no short period, so that a misplaced chunk shows. */
export function noise(length: number, seed = 1) {
  const words = new Uint32Array(Math.ceil(length / 4));
  // Jest's sandbox makes each use of a global slow.
  const { imul } = Math;
  for (let i = 0, state = seed; i < words.length; i++) {
    state = (imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x9e3779b9) >>> 0;
    words[i] = state;
  }
  return new Uint8Array(words.buffer, 0, length);
}

/** Whether two views hold the same bytes; `toEqual` is too slow for megabytes. */
export function sameBytes(a: ArrayBufferView, b: ArrayBufferView) {
  const bytes = (view: ArrayBufferView) => Buffer.from(view.buffer, view.byteOffset, view.byteLength);
  return bytes(a).equals(bytes(b));
}

/** Takes an ArrayBuffer's bytes away, as passing it to a worker does. */
export function transferAway(buffer: ArrayBufferLike) {
  structuredClone(buffer, { transfer: [buffer as ArrayBuffer] });
}
