import { filter } from 'opencl-ts/algorithms';
import { cases, expectSame, generate, take, useDevice } from './support';

const device = useDevice();

test.each(cases('float own, half gpu, ulong cpu'))('filter of %s, %s shape', (type, shape) =>
  device.forData(type, async (values) => {
    using x = device.buffer(type, values);
    const kept = filter(x, '!(x <= limit)', { inputs: { limit: 1 }, queue: device.queue(shape) });
    expectSame(
      await take(kept),
      values.filter((value) => !(value <= 1)),
    );
  }),
);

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
