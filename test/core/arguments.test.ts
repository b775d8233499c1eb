import { Context } from 'opencl-ts';
import { useContext } from '../support/context';

const SCALARS = {
  char: [-128, 127],
  uchar: [0, 255],
  short: [-32768, 32767],
  ushort: [0, 65535],
  int: [-(2 ** 31), 2 ** 31 - 1],
  uint: [0, 2 ** 32 - 1],
  long: [-(2n ** 63n), 2n ** 63n - 1n],
  ulong: [0n, 2n ** 64n - 1n],
  float: [-1.5, 2 ** 100],
  double: [-0.1, 1e300],
};
const WIDTHS = [1, 2, 3, 4, 8, 16];

// One kernel per scalar copies an argument of each width to consecutive elements.
const echo = (scalar: string) => `
  kernel void echo_${scalar}(global ${scalar} *out, ${WIDTHS.map((n) => `${scalar}${n > 1 ? n : ''} v${n}`)}) {
    out[0] = v1; vstore2(v2, 0, out + 1); vstore3(v3, 0, out + 3);
    vstore4(v4, 0, out + 6); vstore8(v8, 0, out + 10); vstore16(v16, 0, out + 18);
  }`;

const shared = useContext(`
  ${Object.keys(SCALARS).slice(0, -1).map(echo).join('')}
  #ifdef cl_khr_fp64
  ${echo('double')}
  #endif
  kernel void put(global ulong *out, uint small, ulong large, int2 pair) { out[0] = small + large + pair.x + pair.y; }
  kernel void optional(global const float *x, global float *out) { out[0] = x ? x[0] : -1; }
  kernel void quads(global float4 *x) { x[get_global_id(0)] = x[get_global_id(0)].wzyx; }
  kernel void reverse(global int *x, local int *tile) {
    tile[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
  }
  kernel void ids(global int *out) {
    size_t i = 0;
    for (int d = 2; d >= 0; d--) i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    out[i] = get_global_id(0) + 100 * get_global_id(1) + 10000 * get_global_id(2);
  }
  __attribute__((reqd_work_group_size(4, 1, 1)))
  kernel void fours(global int *out) { out[get_global_id(0)] = get_local_size(0); }`);

test.each(Object.entries(SCALARS))('%s and its vectors arrive exactly', async (scalar, [low, high]) => {
  const { context, kernels } = shared;
  const from = (i: number) => (typeof low === 'bigint' ? BigInt(i) : i);
  const values = Array.from({ length: 34 }, (_, i) => (i % 3 === 0 ? low : i % 3 === 1 ? high : from(i)));
  using out = context.createBuffer(scalar as 'int', 34);
  const rest = [...values];
  const args = WIDTHS.map((n) => (n === 1 ? rest.shift() : rest.splice(0, n)));
  await kernels[`echo_${scalar}`].run([out, ...args], { global: 1 });
  expect([...(await out.read())]).toEqual(values);
});

test('null, an empty buffer, and float data for float4', async () => {
  const { context, kernels } = shared;
  using out = context.createBuffer('float', 1);
  using x = context.createBuffer(new Float32Array([1, 2, 3, 4]));
  using empty = context.createBuffer('float', 0);
  kernels.quads.launch({ x }, { global: 1 });
  const seen = [];
  for (const given of [x, null, x, empty]) {
    kernels.optional.launch({ x: given, out }, { global: 1 });
    seen.push(out.readSync()[0]);
  }
  expect(seen).toEqual([4, -1, 4, -1]);
});

test('local memory is given in elements', async () => {
  using x = shared.context.createBuffer(Int32Array.from({ length: 8 }, (_, i) => i));
  await shared.kernels.reverse.run({ x, tile: 4 }, { global: 8, local: 4 });
  expect([...(await x.read())]).toEqual([3, 2, 1, 0, 7, 6, 5, 4]);
});

test('three dimensions with an offset, and a required work-group size', async () => {
  using out = shared.context.createBuffer('int', 8);
  await shared.kernels.ids.run({ out }, { global: [2, 2, 2], local: [2, 1, 1], offset: [1, 3, 5] });
  expect([...(await out.read())]).toEqual([50301, 50302, 50401, 50402, 60301, 60302, 60401, 60402]);
  await shared.kernels.fours.run({ out }, { global: 8 });
  expect([...(await out.read())]).toEqual(Array(8).fill(4));
});

test('global 0 does nothing', async () => {
  using out = shared.context.createBuffer(new Int32Array([9]));
  await shared.kernels.ids.run({ out }, { global: [4, 0] });
  await shared.kernels.ids.launch({ out }, { global: 0 }).wait();
  expect([...(await out.read())]).toEqual([9]);
});

describe('a mistake is a clear error, and the context stays usable', () => {
  let out, other;
  beforeAll(async () => {
    out = shared.context.createBuffer('ulong', 1);
    other = await Context.create(shared.context.device);
  });
  afterAll(() => other.dispose());
  afterEach(async () => {
    await shared.kernels.put.run({ out, small: 1, large: 2n ** 60n, pair: [2, 3] }, { global: 1 });
    expect((await out.read())[0]).toBe(2n ** 60n + 6n);
  });

  async function expectRefusal(kernel, args, options, type, message) {
    expect(() => kernel.launch(args, options)).toThrow(type);
    expect(() => kernel.launch(args, options)).toThrow(message);
    await expect(kernel.run(args, options)).rejects.toThrow(message);
  }
  const disposed = (object) => (object.dispose(), object);

  test.each([
    ['NaN', () => ({ small: NaN }), RangeError, /'small' of kernel 'put'.*NaN/],
    ['a fraction', () => ({ small: 1.5 }), RangeError, /'small'.*1\.5/],
    ['2^32', () => ({ small: 2 ** 32 }), RangeError, /4294967295.*4294967296/],
    ['-1', () => ({ small: -1 }), RangeError, /'small'.*-1/],
    ['a string', () => ({ small: '1' }), TypeError, /'small'.*'1'/],
    ['an unsafe number', () => ({ large: 2 ** 53 }), RangeError, /'large'/],
    ['a short vector', () => ({ pair: [1] }), Error, /'pair'/],
    ['a number for a buffer', () => ({ out: 3 }), TypeError, /'out'.*DeviceBuffer<'ulong'>.*3/],
    ['a queue for a buffer', () => ({ out: shared.context.queue }), TypeError, /given a CommandQueue/],
    [
      'a host array for a buffer',
      () => ({ out: new BigUint64Array(1) }),
      TypeError,
      /given a BigUint64Array/,
    ],
    [
      'another element',
      () => ({ out: shared.context.createBuffer('float', 2) }),
      TypeError,
      /DeviceBuffer<'float'>/,
    ],
    [
      "another context's buffer",
      () => ({ out: other.createBuffer('ulong', 1) }),
      TypeError,
      /another context/,
    ],
    [
      'a disposed buffer',
      () => ({ out: disposed(shared.context.createBuffer('ulong', 1)) }),
      TypeError,
      /'out'.*disposed/,
    ],
    ['an extra name', () => ({ smal: 1 }), TypeError, /no argument 'smal'; it has: out, small, large, pair/],
  ])('%s', (_, change, type, message) => {
    const args = { out, small: 1, large: 1, pair: [1, 1], ...change() };
    return expectRefusal(shared.kernels.put, args, { global: 1 }, type, message);
  });

  test('a missing argument, or a wrong count', async () => {
    const { put } = shared.kernels;
    await expectRefusal(
      put,
      { out, small: 1, pair: [1, 1] },
      { global: 1 },
      TypeError,
      /'large'.*is missing/,
    );
    await expectRefusal(
      put,
      [out, 1],
      { global: 1 },
      TypeError,
      /takes 4 arguments, but was given 2.*ulong large/,
    );
    await expectRefusal(put, undefined, { global: 1 }, TypeError, /an object or an array/);
  });

  test.each([
    [() => undefined, TypeError, /needs a range/],
    [() => ({}), TypeError, /'global'/],
    [() => ({ global: -1 }), RangeError, /'global'.*-1/],
    [() => ({ global: 1.5 }), RangeError, /1\.5/],
    [() => ({ global: [1, 1, 1, 1] }), RangeError, /1 to 3 dimensions/],
    [() => ({ global: [2 ** 30, 2 ** 30, 2 ** 30] }), RangeError, /at most \d+ work-items/],
    [() => ({ global: 10, local: 4 }), RangeError, /multiple of the local size 4/],
    [() => ({ global: 4, local: 0 }), RangeError, /'local'/],
    [() => ({ global: [4, 4], local: 4 }), RangeError, /2 dimension/],
    [() => ({ global: 2 ** 20, local: 2 ** 20 }), RangeError, /from 1 to \d+/],
    [() => ({ global: [256, 256], local: [256, 256] }), RangeError, /at most \d+ work-items/],
    [() => ({ global: 1, locl: 1 }), TypeError, /no option 'locl'/],
    [() => ({ global: 1, queue: other.queue }), TypeError, /another context/],
    [() => ({ global: 1, queue: disposed(shared.context.createQueue()) }), TypeError, /disposed/],
    [() => ({ global: 1, waitFor: [1] }), TypeError, /'waitFor'/],
    [() => ({ global: 1, waitFor: other.queue.marker() }), TypeError, /another context/],
  ])('options %s', (options, type, message) =>
    expectRefusal(shared.kernels.put, [out, 1, 1, [1, 1]], options(), type, message),
  );

  test('too much local memory, and a local size other than the required one', async () => {
    using x = shared.context.createBuffer('int', 8);
    const limit = new RegExp(`device has ${shared.context.device.info.localMemSize}`);
    await expectRefusal(shared.kernels.reverse, { x, tile: 2 ** 28 }, { global: 8 }, RangeError, limit);
    await expectRefusal(shared.kernels.fours, [x], { global: 8, local: 2 }, RangeError, /\[4, 1, 1\]/);
  });
});
