// The main job, as a user's CommonJS. It checks its own results.
const { deepStrictEqual, rejects, throws } = require('node:assert');
const { BuildError, Context } = require('opencl-ts');
const { sum } = require('opencl-ts/algorithms');

async function mainJob() {
  const context = await Context.create();
  const { kernels } = await context.build(`
    kernel void saxpy(int a, global const int *x, global int *y) {
      y[get_global_id(0)] += a * x[get_global_id(0)];
    }`);
  // The long one goes through the threads that copy large transfers.
  for (const length of [3, 1 << 21]) {
    const global = Math.min(length, 1000);
    const input = new Int32Array(length).map((_, i) => i);
    const x = context.createBuffer('int', length);
    const y = context.createBuffer(input);
    await x.write(input);
    kernels.saxpy.launch({ a: 2, x, y }, { global });
    await kernels.saxpy.run([4, x, y], { global });
    const expected = input.map((i) => (i < global ? 7 * i : i));
    deepStrictEqual(Buffer.compare(Buffer.from((await y.read()).buffer), Buffer.from(expected.buffer)), 0);
    x.dispose();
    throws(() => kernels.saxpy.launch({ a: 2, x, y }, { global }), /disposed/);
  }

  const pinned = await context.createPinnedArray('int', 3);
  const { array } = pinned;
  const small = context.createBuffer(new Int32Array([1, 2, 3]));
  await small.read({ into: array });
  deepStrictEqual([...array], [1, 2, 3]);
  pinned.dispose();
  deepStrictEqual([array.length, await sum(small)], [0, 6n]);

  await rejects(context.build('kernel void broken() { missing(); }'), BuildError);
  context.dispose();
  return `The main job ran on ${context.device.name}`;
}

module.exports = { mainJob };
if (require.main === module) mainJob().then(console.log);
