// Cases that each need programs of their own, which take too long to build for the usual run.
import { struct } from 'opencl-ts';
import { filter, histogram, map, reduce, scan, sort } from 'opencl-ts/algorithms';
import { noise } from '../support/context';
import { add, count, FILL_FORWARD, fillForward, prefixes, stableOrder } from './references';
import { expectSame, generate, take, useDevice } from './support';

const device = useDevice();

test('a predicate can use other buffers and the index, and any value but zero keeps', async () => {
  const [values, weights] = [generate('int', 1000), generate('float', 1000, 'small').map((w) => w / 16)];
  using x = device.buffer('int', values);
  using weight = device.buffer('float', weights);
  for (const from of [0, 500, 1000]) {
    const kept = await take(filter(x, '(i >= from) * weight', { inputs: { weight, from } }));
    expectSame(
      kept,
      values.filter((_, i) => i >= from && weights[i] !== 0),
    );
  }
});

test('floats on and beside every edge fall into the right bin, also where bins overflow local memory', async () => {
  for (const bins of [49, 1000, 2 ** 20]) {
    const range: [number, number] = [0.1, 4.9];
    const edges = Float32Array.from({ length: 1001 }, (_, bin) => 0.1 + ((4.9 - 0.1) * bin) / bins);
    const bits = [...new Int32Array(edges.buffer)].flatMap((each) => [each - 1, each, each + 1]);
    const values = new Float32Array(Int32Array.from(bits).buffer);
    using x = device.buffer('float', values);
    expectSame(await take(histogram(x, { bins, range })), count(values, bins, range));
  }
});

test('into may be an input, and sets the type as the option type does', async () => {
  using x = device.buffer('int', [1, 2, 3]);
  using halves = await map('x * k // a comment (\r\n', { x, k: 0.5 }, { type: 'float' });
  expect(await halves.read()).toEqual(Float32Array.of(0.5, 1, 1.5));
  expect(await map('12 / x', { x }, { into: x })).toBe(x);
  expect(await x.read()).toEqual(Int32Array.of(12, 6, 4));
  await map('i', {}, { into: halves });
  expect(await halves.read()).toEqual(Float32Array.of(0, 1, 2));
});

test("inputs may have the names of the kernel's own variables and macros", async () => {
  using x = device.buffer('int', [1, 2]);
  const result = map('n + TILE + i + at + item_of', { n: x, TILE: 10, i: x, at: 100, item_of: 1000 });
  expect(await take(result)).toEqual(Int32Array.of(1112, 1114));
});

test('a reduction sees every element once, in order', () =>
  device.forData('uint', async (values) => {
    // Composes maps t => m * t + c on 16 bits, each packed as m << 16 | c. An odd m loses nothing.
    const maps = values.map((value) => value | 0x10000);
    const operator = '(a >> 16) * (b >> 16) << 16 | ((b >> 16) * a + b) & 0xffff';
    using x = device.buffer('uint', maps);
    const compose = (a, b) =>
      ((((a >>> 16) * (b >>> 16)) << 16) | ((Math.imul(b >>> 16, a) + b) & 0xffff)) >>> 0;
    expect(await reduce(x, operator, { identity: 0x10000 })).toBe(maps.reduce(compose, 0x10000));
  }));

test('a scan widens into a wider buffer', () =>
  device.forData('int', async (values) => {
    using x = device.buffer('int', values);
    const into = device.context.createBuffer('long', values.length);
    expectSame(await take(scan(x, { into })), prefixes(Array.from(values, BigInt), add, 0n));
  }));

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

test('values may be structs', async () => {
  const Item = struct('Item', { id: 'ushort', tags: ['ushort', 2] });
  const keys = generate('char', 777);
  const bytes = noise(777 * 6);
  using x = device.buffer('char', keys);
  using values = device.context.createBuffer(Item, bytes.buffer.slice(0, bytes.length));
  await sort(x, { values });
  const moved = new Uint8Array(await values.read({ into: new ArrayBuffer(bytes.length) }));
  expectSame(
    moved,
    stableOrder(keys, 1).flatMap((i) => [...bytes.subarray(6 * i, 6 * i + 6)]),
  );
});
