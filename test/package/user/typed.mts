// Compiled as an ES module and, under the name typed.cts, as CommonJS.
import { deepStrictEqual, throws } from 'node:assert';
import { Context } from 'opencl-ts';
import { max } from 'opencl-ts/algorithms';

// This brings the other declarations under the compiler's check.
export type Subpaths = [typeof import('opencl-ts/pool'), typeof import('opencl-ts/tune')];

async function main(): Promise<void> {
  await using context = await Context.create();
  const { kernels } = await context.build('kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }');
  using x = context.createBuffer(new Float32Array([1, 2, 3]));
  using wrong = context.createBuffer('int', 3);
  // @ts-expect-error The kernel takes floats.
  throws(() => kernels.twice.launch({ x: wrong }, { global: 3 }), TypeError);
  kernels.twice.launch({ x }, { global: 3 });
  const result: Float32Array = await x.read();
  const greatest: number = await max(x);
  deepStrictEqual([...result, greatest], [2, 4, 6, 6]);
  console.log(`The main job ran on ${context.device.name}`);
}

void main();
