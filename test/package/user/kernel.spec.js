// A user's test. Jest and Vitest each run two copies of it, because they load the package afresh for each file.
test('a kernel doubles an array, and misuse is an ordinary TypeError', async () => {
  const { Context } = await load();
  const context = await Context.create();
  const { kernels } = await context.build('kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }');
  const x = context.createBuffer(new Float32Array([1, 2, 3]));
  await kernels.twice.run({ x }, { global: 3 });
  expect(await x.read()).toStrictEqual(new Float32Array([2, 4, 6]));
  expect(() => kernels.twice.launch({ x: 1 }, { global: 3 })).toThrow(TypeError);
  context.dispose();
});

// Jest has no `import()` without a flag.
const load = () => (process.env.VITEST ? import('opencl-ts') : require('opencl-ts'));
