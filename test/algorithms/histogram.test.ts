import { histogram } from 'opencl-ts/algorithms';
import { cases, expectSame, take, useDevice } from './support';

const device = useDevice();

function count(values, bins: number, [low, high]: number[]) {
  const edge = (bin: number) => low + ((high - low) * bin) / bins;
  const counts = new Uint32Array(bins);
  for (const value of values) {
    if (!(value >= low && value <= high)) continue;
    let bin = Math.min(bins - 1, Math.floor(((Number(value) - low) / (high - low)) * bins));
    while (value < edge(bin)) bin--;
    while (bin < bins - 1 && value >= edge(bin + 1)) bin++;
    counts[bin]++;
  }
  return counts;
}

const SETTINGS: [number, [number, number]][] = [
  [1, [-3, 3]],
  [256, [0, 256]],
  [10, [-490, 0]],
  [7, [-0.3, 9.1]],
  [1000, [-3e9, 5e9]],
  [33, [-2e19, 2e19]],
  [5, [-1e300, 1e300]],
  [4, [0, 1e-40]],
  [3, [0.25, 0.75]],
  [2, [1e30, 1e31]],
];

test.each(cases('float own, long gpu, uchar cpu'))('histogram of %s, %s shape', (type, shape) =>
  device.forData(
    type,
    async (values) => {
      using x = device.buffer(type, values);
      for (const [bins, range] of device.slow ? SETTINGS.slice(1, 6) : SETTINGS) {
        const counts = await take(histogram(x, { bins, range, queue: device.queue(shape) }));
        expectSame(counts, count(values, bins, range));
      }
    },
    33_000,
  ),
);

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
