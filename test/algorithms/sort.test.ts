import { argsort, sort } from 'opencl-ts/algorithms';
import { stableOrder } from './references';
import { cases, expectSame, generate, take, useDevice } from './support';

const device = useDevice();

test.each(cases('float own'))('sort of %s, %s shape', (type, shape) =>
  device.forData(type, async (values) => {
    const queue = device.queue(shape);
    const expected = values.slice().sort();
    expectSame(await take(sort(device.buffer(type, values), { queue })), expected);
    expectSame(
      await take(sort(device.buffer(type, values), { queue, descending: true })),
      expected.reverse(),
    );
  }),
);

test.each(cases('char own'))('argsort and sort with values are stable for %s, %s shape', (type, shape) =>
  device.forData(
    type,
    async (keys) => {
      const descending = keys.length % 2 === 1;
      const options = { queue: device.queue(shape), descending };
      const order = stableOrder(keys, descending ? -1 : 1);
      const x = device.buffer(type, keys);
      expectSame(await take(argsort(x, options)), order);

      const payload = generate('int', keys.length);
      const values = device.buffer('int', payload);
      expectSame(
        await take(sort(x, { ...options, values })),
        order.map((i) => keys[i]),
      );
      expectSame(
        await take(values),
        order.map((i) => payload[i]),
      );
    },
    40_000,
  ),
);

test('sorting keeps the bits of every NaN', async () => {
  const bits = Uint32Array.of(0xffc00001, 0x3f800000, 0x7f800001, 0xff800000, 0x7fffffff);
  const sorted = await take(sort(device.context.createBuffer(new Float32Array(bits.buffer))));
  expect([...new Uint32Array(sorted.buffer)]).toEqual([
    0xff800000, 0x3f800000, 0xffc00001, 0x7f800001, 0x7fffffff,
  ]);
});
