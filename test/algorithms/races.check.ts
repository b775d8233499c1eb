// Each kernel once on each shape, with several groups and a short last tile, for a race detector to watch.
import { argsort, filter, histogram, map, random, reduce, scan, sort, sum } from 'opencl-ts/algorithms';
import { add, count, prefixes, stableOrder } from './references';
import { expectSame, generate, take, useDevice } from './support';

const device = useDevice();
const values = generate('uint', 7001).map((value) => value % 1000);

describe.each(['cpu', 'gpu', 'wide'] as const)('%s shape', (shape) => {
  test('map, reductions, scan, filter, histogram and random', async () => {
    const queue = device.queue(shape);
    using x = device.buffer('uint', values);
    expectSame(
      await take(map('x + 1', { x }, { queue })),
      values.map((value) => value + 1),
    );
    expect(await sum(x, { queue })).toBe(BigInt(values.reduce(add)));
    expect(await reduce(x, 'a ^ b', { identity: 0, queue })).toBe(values.reduce((a, b) => a ^ b));
    expectSame(await take(scan(x, { queue })), prefixes(values, add, 0));
    expectSame(
      await take(filter(x, 'x & 1', { queue })),
      values.filter((value) => value & 1),
    );
    expectSame(await take(histogram(x, { bins: 7, range: [0, 900], queue })), count(values, 7, [0, 900]));
    const [short, long] = [1001, 2002].map((n) => take(random(x.context, 'uint', n, { seed: 1, queue })));
    expectSame(await short, (await long).subarray(0, 1001));
  });

  test('sort and argsort', async () => {
    const queue = device.queue(shape);
    const keys = generate('ushort', 7001);
    const x = device.buffer('ushort', keys);
    expectSame(await take(argsort(x, { queue })), stableOrder(keys, 1));
    expectSame(await take(sort(x, { queue })), keys.sort());
  });
});
