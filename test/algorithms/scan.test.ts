import { scan } from 'opencl-ts/algorithms';
import { cases, expectSame, FLOATS, generate, isWide, rounded, take, useDevice } from './support';

const device = useDevice();

function prefixes(values, combine, total, exclusive = false) {
  return Array.from(values, (value) => {
    const before = total;
    total = combine(total, value);
    return exclusive ? before : total;
  });
}
const add = (a, b) => a + b;
const FILL_FORWARD = { operator: 'b != 0 ? b : a', identity: 0 };
const fillForward = (a, b) => (b != 0 ? b : a);

test.each(cases('float own, char cpu'))('scan of %s, %s shape', (type, shape) =>
  device.forData(type, async (given) => {
    // Sums of small whole numbers are exact in any order.
    const values = FLOATS.includes(type) ? generate(type, given.length, 'small', given.length) : given;
    using x = device.buffer(type, values);
    const result = await take(scan(x, { queue: device.queue(shape) }));
    expectSame(result, rounded(type, prefixes(values, add, isWide(type) ? 0n : 0)));
  }),
);

test.each(cases('long gpu'))('exclusive scan of %s in place with an operator, %s shape', (type, shape) =>
  device.forData(type, async (values) => {
    const x = device.buffer(type, values);
    const result = await take(
      scan(x, { ...FILL_FORWARD, exclusive: true, into: x, queue: device.queue(shape) }),
    );
    expectSame(result, prefixes(values, fillForward, isWide(type) ? 0n : 0, true));
  }),
);

test('a scan widens into a wider buffer', () =>
  device.forData('int', async (values) => {
    using x = device.buffer('int', values);
    const into = device.context.createBuffer('long', values.length);
    expectSame(await take(scan(x, { into })), prefixes(Array.from(values, BigInt), add, 0n));
  }));

test('a long float scan stays accurate, and is the same on every run', async () => {
  const length = device.slow ? 3001 : 2 ** 22 + 1;
  using x = device.context.createBuffer('float', length);
  x.fill(0.1);
  const result = await take(scan(x));
  const error = (worst, value, i) => Math.max(worst, Math.abs(value / (Math.fround(0.1) * (i + 1)) - 1));
  expect(result.reduce(error, 0)).toBeLessThan(1e-5);
  expectSame(await take(scan(x)), result);
});

// Only NVIDIA's GPUs take the single pass by themselves. PoCL also starts groups in order, so it can test it.
test('a single-pass scan chains three levels of tiles in order, where the driver starts groups in order', async () => {
  const chains = /nvidia|portable computing/i.test(device.context.device.platform.name);
  const queue = device.queue(chains ? 'chained' : 'gpu');
  for (const length of device.slow ? [1500] : [513, 32 * 512, 33 * 512 + 1, 2100 * 512 + 7]) {
    const values = generate('long', length).map((value) => (value % 20_000n === 0n ? value : 0n));
    const x = device.buffer('long', values);
    const result = await take(scan(x, { ...FILL_FORWARD, exclusive: true, into: x, queue }));
    expectSame(result, prefixes(values, fillForward, 0n, true));
  }
});
