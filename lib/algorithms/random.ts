import { Context, type DeviceBuffer, type ScalarName } from 'opencl-ts';
import { checkInteger, outOfRange, wrongType } from '../errors/misuse';
import { checkType } from './checks';
import { type FloatingName, isFloating } from './elements';
import { type AlgorithmOptions, Job, optionNames } from './job';
import { drawnType, randomProgram } from './kernels/random';

/** Options of {@link random}. */
export interface RandomOptions<T extends ScalarName = ScalarName> extends AlgorithmOptions {
  /** A whole number from 0 to 2^64 - 1. By default each call draws a new one. */
  readonly seed?: number | bigint;
  /** By default `'uniform'`: from 0 up to but not including 1, or over every value of an integer type. */
  readonly distribution?: 'uniform' | (T extends FloatingName ? 'normal' : never);
}

const OPTIONS = optionNames('seed', 'distribution');

function checkSeed(seed: unknown = crypto.getRandomValues(new BigUint64Array(1))[0]): number | bigint {
  const subject = "The option 'seed' of random()";
  if (typeof seed !== 'bigint') return checkInteger(subject, seed);
  if (BigInt.asUintN(64, seed) === seed) return seed;
  throw outOfRange(subject, 'from 0 to 2^64 - 1', seed);
}

/**
 * A new buffer of random numbers from the Philox4x32-10 generator. With the same seed, uniform numbers have the
 * same bits on every device, and a longer buffer starts with the shorter one. It is not for cryptography.
 */
export async function random<T extends ScalarName>(
  context: Context,
  type: T,
  length: number,
  options: RandomOptions<NoInfer<T>> = {},
): Promise<DeviceBuffer<T>> {
  if (!(context instanceof Context)) throw wrongType('The first argument of random()', 'a Context', context);
  checkType('The type of random()', type);
  checkInteger('The length of random()', length);
  using job = new Job('random()', context, options, OPTIONS);
  const seed = checkSeed(options.seed);
  const { distribution = 'uniform' } = options;
  const normal = distribution === 'normal' && isFloating(type);
  if (!normal && distribution !== 'uniform') {
    const expected = isFloating(type) ? "'uniform' or 'normal'" : `'uniform' for ${type}`;
    throw wrongType("The option 'distribution' of random()", expected, distribution);
  }
  const output = job.buffer(type, length);
  const tiling = job.tiling('random', drawnType(type));
  const kernels = await job.kernels({
    key: `random ${type} ${normal}`,
    source: () => randomProgram(type, normal, tiling),
  });
  const { span, groups } = tiling.split(length);
  await job.run(kernels.random!, [output, length, span, seed], tiling, groups);
  return job.keep(output);
}
