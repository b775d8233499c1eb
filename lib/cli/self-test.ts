// Whether a device does the whole job: build, transfer, run and read, with the right answer.
import { Context, type Device } from 'opencl-ts';

/** The outcome of one step. */
export interface Step {
  readonly name: string;
  readonly status: 'ok' | 'failed' | 'skipped';
  readonly milliseconds?: number;
  /** What was checked, or why the step failed or was skipped. */
  readonly detail?: string;
}

const LENGTH = 4096;

const SOURCE = `
#define CURVE(NAME, T) kernel void NAME(T a, global const T *x, global T *y) { \\
  size_t i = get_global_id(0); \\
  y[i] = a * x[i] * x[i] + sqrt(x[i]); \\
}
CURVE(curve_float, float)
#ifdef WITH_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
CURVE(curve_double, double)
#endif`;

/** Each tolerance is some ten units in the last place: above what OpenCL allows `sqrt`, far below the narrower type. */
const PRECISIONS = {
  float: { array: Float32Array, tolerance: 1e-6 },
  double: { array: Float64Array, tolerance: 2e-15 },
};

/** Stops at the first step that the others depend on, if it fails. */
export async function selfTest(device: Device): Promise<Step[]> {
  const steps: Step[] = [];
  async function step<T>(name: string, work: () => Promise<T>): Promise<T | undefined> {
    const start = performance.now();
    try {
      const result = await work();
      const detail = typeof result === 'string' ? result : undefined;
      steps.push({ name, status: 'ok', milliseconds: performance.now() - start, detail });
      return result;
    } catch (error) {
      steps.push({ name, status: 'failed', detail: (error as Error).message });
      return undefined;
    }
  }

  using context = await step('open', () => Context.create(device));
  if (!context) return steps;
  const hasDouble = device.features.fp64 !== 'absent';
  const source: string = `${hasDouble ? '#define WITH_DOUBLE' : ''}${SOURCE}`;
  const program = await step('build', () => context.build(source, { name: 'self-test', cache: false }));
  if (!program) return steps;

  const run = async (type: keyof typeof PRECISIONS): Promise<string> => {
    const { array, tolerance } = PRECISIONS[type];
    const inputs = new array(LENGTH).map((_, index) => (index + 1) / 7);
    using x = context.createBuffer(inputs);
    using y = context.createBuffer(type, LENGTH);
    await program.kernel(`curve_${type}`).run({ a: 0.75, x, y }, { global: LENGTH });
    for (const [index, actual] of (await y.read()).entries()) {
      const expected = 0.75 * inputs[index]! ** 2 + Math.sqrt(inputs[index]!);
      if (Math.abs(actual / expected - 1) <= tolerance) continue;
      throw new Error(`Result ${index} is ${actual}, but the CPU gives ${expected}`);
    }
    return `${LENGTH} results agree with the CPU`;
  };
  await step('float', () => run('float'));
  if (hasDouble) await step('double', () => run('double'));
  else steps.push({ name: 'double', status: 'skipped', detail: 'the device has no double precision' });
  return steps;
}
