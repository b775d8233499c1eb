import { Context } from 'opencl-ts';
import { argsort, dot, filter, histogram, map, random, reduce, scan, sort, sum } from 'opencl-ts/algorithms';
import { useDevice } from './support';

const device = useDevice();
const bins = { bins: 4, range: [0, 1] };

// prettier-ignore
const MISTAKES = [
  [({ x, short }) => map('x + short_one', { x, short_one: short }), RangeError, "'short_one' of map() has 2 elements, but 'x' has 3"],
  [({ x, short }) => map('x', { x }, { into: short }), RangeError, "has 3 elements, but the option 'into' has 2"],
  [({ x, short }) => dot(x, short), RangeError, 'has 2 elements, but the first has 3'],
  [({ x, short }) => scan(x, { into: short }), RangeError, 'has 2 elements, but the input has 3'],
  [({ x, short }) => sort(x, { values: short }), RangeError, 'has 2 elements, but the buffer of keys has 3'],
  [({ x, short }) => filter(x, 'y', { inputs: { y: short } }), RangeError, 'the buffer to filter has 3'],
  [() => sum(Float32Array.of(1)), TypeError, 'The buffer of sum() must be a DeviceBuffer'],
  [({ vectors }) => sum(vectors), TypeError, 'a buffer of scalars'],
  [({ gone }) => argsort(gone), TypeError, 'has been disposed'],
  [({ x, foreign }) => map('x + foreign', { x, foreign }), TypeError, 'of another context'],
  [({ x, foreign }) => sum(x, { queue: foreign.context.queue }), TypeError, 'of another context'],
  [({ x, ints }) => dot(x, ints), TypeError, "a DeviceBuffer<'float'>, as the first is"],
  [({ x }) => map('x', x), TypeError, 'an object of named buffers'],
  [({ x }) => map((value) => value, { x }), TypeError, 'a string of OpenCL C'],
  [() => map('k', { k: 1 }), TypeError, 'needs a buffer'],
  [({ x }) => map('x', { x, 'a, int b': 1 }), TypeError, 'must be an identifier'],
  [({ x }) => map('x * k', { x, k: '2' }), TypeError, "The input 'k' of map() must be a DeviceBuffer, a number"],
  [({ ints }) => map('ints * k', { ints, k: 0.5 }), RangeError, 'pass { float: 0.5 }'],
  [({ ints }) => map('ints * k', { ints, k: 2 ** 31 }), RangeError, "The input 'k' of map() must be"],
  [({ x }) => map('x * k', { x, k: { uchar: 256 } }), RangeError, "The input 'k' of map() must be"],
  [({ x }) => map('x * k', { x, k: { float: '1' } }), TypeError, "The input 'k' of map() must be"],
  [({ x }) => map('x'.repeat(2 ** 16 + 1), { x }), RangeError, 'at most 65536 characters'],
  [({ x, ints }) => map('x', { x }, { into: ints, type: 'float' }), TypeError, "'into' holds int"],
  [({ x }) => filter(x, 'x', { inputs: { x: 1 } }), TypeError, "cannot be named 'x'"],
  [({ ints }) => scan(ints, { type: 'short' }), TypeError, 'a type that holds every int'],
  [({ x }) => scan(x, { operator: 'a * b' }), TypeError, "needs the option 'identity'"],
  [({ x }) => scan(x, { identity: 1 }), TypeError, "belongs to the option 'operator'"],
  [({ x }) => scan(x, { exclusiv: true }), TypeError, 'exclusiv'],
  [({ x }) => reduce(x, 'a * b'), TypeError, "needs the option 'identity'"],
  [({ ints }) => reduce(ints, 'max(a, b)', { identity: -Infinity }), RangeError, "The option 'identity' of reduce() must be"],
  [({ x }) => sort(x, { values: x }), TypeError, 'another buffer than the keys'],
  [({ x }) => sort(x, { descending: 1 }), TypeError, 'true or false'],
  [({ x }) => histogram(x), TypeError, 'histogram()'],
  [({ x }) => histogram(x, { ...bins, bins: 0 }), RangeError, "'bins'"],
  [({ x }) => histogram(x, { ...bins, range: [1, 1] }), RangeError, 'low below high'],
  [({ x }) => histogram(x, { ...bins, range: [0, Infinity] }), RangeError, 'finite'],
  [({ x }) => random(x.context, 'float4', 1), TypeError, 'one of char'],
  [({ x }) => random(x.context, 'float', -1), RangeError, 'The length of random()'],
  [({ x }) => random(x.context, 'float', 2 ** 50), RangeError, 'allocates at most'],
  [({ x }) => random(x.context, 'float', 1, { seed: -1n }), RangeError, "'seed'"],
  [({ x }) => random(x.context, 'int', 1, { distribution: 'normal' }), TypeError, "'uniform' for int"],
] as const;

test('a mistake is refused by name, before anything is built or changed', async () => {
  const { context } = device;
  await using other = await Context.create(context.device);
  using x = device.buffer('float', [3, 1, 2]);
  using short = device.buffer('float', [1, 2]);
  using ints = device.buffer('int', [1, 2, 3]);
  using vectors = context.createBuffer('float4', 3);
  const gone = device.buffer('int', [1]);
  gone.dispose();
  const buffers = { x, short, ints, vectors, gone, foreign: other.createBuffer('float', 3) };
  const build = jest.spyOn(context, 'build');
  for (const [call, kind, text] of MISTAKES) {
    const error = await call(buffers).catch((error) => error);
    expect([error.name, error.message]).toEqual([kind.name, expect.stringContaining(text)]);
  }
  expect(build).not.toHaveBeenCalled();
  build.mockRestore();
  expect(await x.read()).toEqual(Float32Array.of(3, 1, 2));
});

test('a bad expression gives an error that points into it', async () => {
  using x = device.buffer('float', [1]);
  await expect(map('x +\r\n  2 * missing', { x, k: 1 })).rejects.toThrow(
    /^The expression of map\(\) has an error at 2:7: .*missing.*\n {4}2 \* missing\n {8}\^\nIt can use: x, k, i$/,
  );
  await expect(filter(x, 'x >')).rejects.toThrow(/^The predicate of filter\(\) has an error at 1:4: /);
  await expect(reduce(x, 'a + c', { identity: 0 })).rejects.toThrow(/operator of reduce\(\) .* at 1:5: /);
  await expect(map('x', { x, global: 1 })).rejects.toThrow("An input cannot be named 'global'");
});

test.each([
  ['x); } kernel void k() { (0', 3, "';' cannot be part"],
  ['x) + (x', 2, "')' closes nothing"],
  ['(x', 1, "'(' is never closed"],
  ['x /* open', 3, "'/*' cannot be part"],
  ['x // \\', 6, 'a line cannot be continued'],
  ['#include <x>', 1, "'#' cannot be part"],
])('%j is not one expression', async (text, column, fault) => {
  using x = device.buffer('float', [1]);
  const { message } = await map(text, { x }).catch((error) => error);
  expect(message).toContain(`at 1:${column}: `);
  expect(message).toContain(fault);
});

test('a signal stops the wait for a build, and not that of another caller', async () => {
  using x = device.buffer('int', [1, 2, 3]);
  const stopper = new AbortController();
  const [stopped, other] = [sum(x, { signal: stopper.signal }), sum(x)];
  stopper.abort(new Error('enough'));
  await expect(stopped).rejects.toThrow('enough');
  expect(await other).toBe(6n);
  await expect(sort(x, { signal: stopper.signal })).rejects.toThrow('enough');
});
