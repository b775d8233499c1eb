import { argmax, argmin, dot, max, min, reduce, sum } from 'opencl-ts/algorithms';
import { cases, FLOATS, generate, INTEGERS, isWide, useDevice } from './support';

// In Jest's sandbox each use of a global is slow.
const [{ BigInt }, { is }] = [globalThis, Object];
const device = useDevice();

test.each(cases('int own', INTEGERS))('sum of %s is exact, %s shape', (type, shape) =>
  device.forData(type, async (values) => {
    using x = device.buffer(type, values);
    expect(await sum(x, { queue: device.queue(shape) })).toBe(values.reduce((a, b) => a + BigInt(b), 0n));
  }),
);

test.each(cases('long cpu', INTEGERS))('dot of %s is exact, %s shape', (type, shape) =>
  device.forData(type, async (values) => {
    const others = generate(type, values.length, 'bits', 99);
    using x = device.buffer(type, values);
    using y = device.buffer(type, others);
    const expected = values.reduce((total, value, i) => total + BigInt(value) * BigInt(others[i]), 0n);
    expect(await dot(x, y, { queue: device.queue(shape) })).toBe(expected);
  }),
);

test.each(cases('float own', FLOATS))('sum and dot of %s, %s shape', async (type, shape) => {
  const queue = device.queue(shape);
  await device.forData(type, async ({ length }) => {
    const [values, others] = [1, 2].map((seed) => generate(type, length, 'small', seed + length));
    using x = device.buffer(type, values);
    using y = device.buffer(type, others);
    expect(await sum(x, { queue })).toBe(values.reduce((a, b) => a + b, 0));
    expect(await dot(x, y, { queue })).toBe(values.reduce((total, value, i) => total + value * others[i], 0));
  });
  using infinite = device.buffer(type, [1, Infinity, 2]);
  using both = device.buffer(type, [-Infinity, Infinity]);
  expect([await sum(infinite, { queue }), await sum(both, { queue })]).toEqual([Infinity, NaN]);
});

test('a float sum has pairwise accuracy, and is the same on every run', async () => {
  const length = device.slow ? 20_011 : 2 ** 25 + 11;
  using x = device.context.createBuffer('float', length);
  x.fill(0.1);
  // Adding these one by one would be off by a third or more.
  expect(Math.abs((await sum(x)) / (Math.fround(0.1) * length) - 1)).toBeLessThan(4 * 2 ** -23);
  using y = device.buffer('float', Float32Array.from(generate('int', length >> 5)));
  expect(new Set(await Promise.all(Array.from({ length: 20 }, () => sum(y)))).size).toBe(1);
});

describe.each([
  [min, argmin, Math.min, (a, b) => (a < b ? a : b)],
  [max, argmax, Math.max, (a, b) => (a > b ? a : b)],
] as const)('%p', (extreme, position, pick, pickWide) => {
  test.each(cases('float own'))('and its index, for %s, %s shape', (type, shape) =>
    device.forData(type, async (values) => {
      const options = { queue: device.queue(shape) };
      using x = device.buffer(type, values);
      if (values.length === 0) {
        await expect(extreme(x, options)).rejects.toThrow(/is empty/);
        return expect(position(x, options)).rejects.toThrow(RangeError);
      }
      const expected = values.reduce((a, b) => (isWide(type) ? pickWide : pick)(a, b));
      expect(await extreme(x, options)).toBe(expected);
      expect(await position(x, options)).toBe(values.findIndex((value) => is(value, expected)));
    }),
  );
});

test('min takes -0 before 0, wherever it is', async () => {
  using x = device.buffer('float', [0, 0, -0, 0, -0, 1]);
  expect([await min(x), await argmin(x)]).toEqual([-0, 2]);
});

test.each(cases('short gpu'))(
  'an operator that does not commute keeps the order of %s, %s shape',
  (type, shape) =>
    device.forData(type, async (values) => {
      using x = device.buffer(type, values);
      const first = await reduce(x, 'a != 0 ? a : b', { identity: 0, queue: device.queue(shape) });
      expect(Number(first) + 0).toBe(Number(values.find((value) => value != 0) ?? 0));
    }),
);
