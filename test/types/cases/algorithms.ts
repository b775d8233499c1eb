import type { DeviceBuffer } from 'opencl-ts';
import {
  argsort,
  dot,
  filter,
  histogram,
  map,
  max,
  random,
  reduce,
  scan,
  sort,
  sum,
} from 'opencl-ts/algorithms';
import { context, doubles, float4s, floats, ints, same, uchars } from './fixtures';

export async function results(longs: DeviceBuffer<'long'>) {
  const seen = {
    mixed: await map('a * b * k', { a: uchars, b: floats, k: 2 }),
    typed: await map('a', { a: floats }, { type: 'int' }),
    into: await map('i', {}, { into: doubles }),
    whole: await sum(uchars),
    fraction: await dot(floats, floats),
    wide: await max(longs),
    product: await reduce(ints, 'a * b', { identity: 1 }),
    sums: await scan(ints),
    widened: await scan(ints, { into: longs }),
    kept: await filter(floats, 'x > 0'),
    sorted: await sort(ints, { values: float4s }),
    order: await argsort(floats),
    counts: await histogram(floats, { bins: 2, range: [0, 1] }),
    drawn: await random(context, 'double', 1, { distribution: 'normal' }),
  };
  same<
    typeof seen,
    {
      mixed: DeviceBuffer<'float'>;
      typed: DeviceBuffer<'int'>;
      into: DeviceBuffer<'double'>;
      whole: bigint;
      fraction: number;
      wide: bigint;
      product: number;
      sums: DeviceBuffer<'int'>;
      widened: DeviceBuffer<'long'>;
      kept: DeviceBuffer<'float'>;
      sorted: DeviceBuffer<'int'>;
      order: DeviceBuffer<'uint'>;
      counts: DeviceBuffer<'uint'>;
      drawn: DeviceBuffer<'double'>;
    }
  >();
  return seen;
}

// @ts-expect-error float4
void sum(float4s);
// @ts-expect-error is not assignable
void dot(floats, ints);
// @ts-expect-error normal
void random(context, 'int', 1, { distribution: 'normal' });
