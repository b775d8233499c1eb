import { filter } from 'opencl-ts/algorithms';
import { cases, expectSame, take, useDevice } from './support';

const device = useDevice();

test.each(cases('float own'))('filter of %s, %s shape', (type, shape) =>
  device.forData(type, async (values) => {
    using x = device.buffer(type, values);
    const kept = filter(x, '!(x <= limit)', { inputs: { limit: 1 }, queue: device.queue(shape) });
    expectSame(
      await take(kept),
      values.filter((value) => !(value <= 1)),
    );
  }),
);
