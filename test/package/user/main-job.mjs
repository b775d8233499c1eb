// Every subpath imports, and gives the objects that `require` gives.
import { deepStrictEqual } from 'node:assert';
import { createRequire } from 'node:module';
import { Context } from 'opencl-ts';

const require = createRequire(import.meta.url);
for (const path of Object.keys(require('opencl-ts/package.json').exports)) {
  const name = path.replace('.', 'opencl-ts');
  if (!path.endsWith('.json')) deepStrictEqual({ ...(await import(name)) }, { ...require(name) });
}

// This context is never disposed: the process must end all the same.
const context = await Context.create();
const { kernels } = await context.build('kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }');
const x = context.createBuffer(new Float32Array([1, 2, 3]));
kernels.twice.launch({ x }, { global: 3 });
deepStrictEqual([...(await x.read())], [2, 4, 6]);

console.log(await require('./main-job.cjs').mainJob());
