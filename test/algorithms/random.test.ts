import { random } from 'opencl-ts/algorithms';
import { PHILOX } from '../../lib/algorithms/kernels/random';
import { PRELUDE } from '../../lib/algorithms/kernels/tiles';
import { ARRAYS, cases, expectSame, FLOATS, take, type Type, useDevice } from './support';

// In Jest's sandbox each use of a global is slow.
const { BigInt, Math, Number } = globalThis;
const device = useDevice();

/** The known answers for philox4x32 with 10 rounds that Random123 publishes: counter, key, result. */
const KNOWN = [
  '00000000 00000000 00000000 00000000 00000000 00000000 6627e8d5 e169c58d bc57ac4c 9b00dbd8',
  'ffffffff ffffffff ffffffff ffffffff ffffffff ffffffff 408f276d 41c83b0e a20bc7c6 6d5451fd',
  '243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 d16cfe09 94fdcceb 5001e420 24126ea1',
].map((line) => line.split(' ').map((word) => parseInt(word, 16)));

function philox(words: number[]) {
  let [a, b, c, d, key0, key1] = words.map(BigInt);
  const low = (value: bigint) => BigInt.asUintN(32, value);
  for (let round = 0; round < 10; round++) {
    const [first, second] = [0xd2511f53n * a, 0xcd9e8d57n * c];
    [a, b, c, d] = [(second >> 32n) ^ b ^ key0, low(second), (first >> 32n) ^ d ^ key1, low(first)];
    [key0, key1] = [low(key0 + 0x9e3779b9n), low(key1 + 0xbb67ae85n)];
  }
  return [a, b, c, d].map(Number);
}

test('Philox gives its published answers, on the device and in the reference', async () => {
  const { kernels } = await device.context.build(`${PRELUDE}${PHILOX}
    kernel void once(global uint *io) {
      uint words[4] = { io[0], io[1], io[2], io[3] };
      philox(words, io[4], io[5]);
      for (int k = 0; k < 4; k++) io[k] = words[k];
    }`);
  for (const known of KNOWN) {
    const io = device.buffer('uint', known.slice(0, 6));
    await kernels.once.run([io], { global: 1 });
    expect([...(await take(io))].slice(0, 4)).toEqual(known.slice(6));
    expect(philox(known)).toEqual(known.slice(6));
  }
});

const SEED = 0x299f31d0a4093822n;
const stream = Uint32Array.from(
  Array.from({ length: 10_000 }, (_, block) => philox([block, 0, 0, 0, 0xa4093822, 0x299f31d0])).flat(),
);

function uniform(type: Type) {
  if (type === 'double')
    return Array.from(new BigUint64Array(stream.buffer), (bits) => Number(bits >> 11n) / 2 ** 53);
  const precision = { half: 11, float: 24 }[type];
  if (!precision) return new ARRAYS[type](stream.buffer);
  return Array.from(stream, (bits) => (bits >>> (32 - precision)) / 2 ** precision);
}

test.each(cases('float own'))('uniform %s is the stream, %s shape', async (type, shape) => {
  for (const length of [0, 1, 7, 1025, device.slow ? 2048 : 19_997]) {
    const values = await take(
      random(device.context, type, length, { seed: SEED, queue: device.queue(shape) }),
    );
    expectSame(values, uniform(type).slice(0, length));
  }
});

test.each(cases('float own', FLOATS))(
  'normal %s is the Box-Muller transform of it, %s shape',
  async (type, shape) => {
    const options = { seed: SEED, distribution: 'normal', queue: device.queue(shape) } as const;
    const values = await take(random(device.context, type, device.slow ? 4001 : 19_997, options));
    const drawn = uniform(type === 'half' ? 'float' : type);
    const errors = Array.from(values, (value: number, i) => {
      const [u, v] = [drawn[i & ~1], drawn[i | 1]];
      return Math.abs(
        value - Math.sqrt(-2 * Math.log(1 - u)) * (i % 2 ? Math.sin : Math.cos)(2 * Math.PI * v),
      );
    });
    expect(Math.max(...errors)).toBeLessThan({ half: 4e-3, float: 1e-5, double: 1e-13 }[type]);
    const moment = (power: number) => values.reduce((sum, value) => sum + value ** power, 0) / values.length;
    expect(Math.abs(moment(1))).toBeLessThan(0.05);
    expect(Math.abs(moment(2) - 1)).toBeLessThan(0.07);
  },
);

test('without a seed, every call differs', async () => {
  const draw = () => take(random(device.context, 'float', 8));
  expect(await draw()).not.toEqual(await draw());
});
