// The tuner's choice for a matrix product, against the best that a plain loop over every variant finds.
import { Context, Device } from 'opencl-ts';
import { tune } from 'opencl-ts/tune';
import { chosenDevice, expectSame, serve } from '../harness/worker.mjs';

const SOURCE = `
kernel void product(global const float *a, global const float *b, global float *c) {
  uint x = get_global_id(0), y = get_global_id(1) * ROWS;
  float sums[ROWS] = {0};
  for (uint from = 0; from < SIDE; from += UNROLL) {
#pragma unroll
    for (uint k = 0; k < UNROLL; k++) {
#pragma unroll
      for (uint row = 0; row < ROWS; row++) sums[row] += a[(y + row) * SIDE + from + k] * b[(from + k) * SIDE + x];
    }
  }
  for (uint row = 0; row < ROWS; row++) c[(y + row) * SIDE + x] = sums[row];
}`;

/** Every variant with a function that times it, fastest first. */
async function exhaust(context, args, { side, rows, unroll }, shapes) {
  const queue = context.createQueue({ profiling: true });
  const variants = [];
  let best = Infinity;
  for (const defines of rows.flatMap((ROWS) => unroll.map((UNROLL) => ({ ROWS, UNROLL })))) {
    const { product } = (await context.build(SOURCE, { defines: { ...defines, SIDE: side } })).kernels;
    for (const local of shapes) {
      const range = { global: [side, side / defines.ROWS], local, queue };
      const time = async () => (await product.launch(args, range).timing()).milliseconds;
      // A local size may be more than the kernel allows.
      let milliseconds = await time().catch(() => Infinity);
      if (milliseconds === Infinity) continue;
      for (let again = 0; again < 5 && (again === 0 || milliseconds < 2 * best); again++)
        milliseconds = Math.min(milliseconds, await time());
      best = Math.min(best, milliseconds);
      variants.push({ name: JSON.stringify([defines, local]), time, milliseconds });
    }
  }
  return variants.sort((a, b) => a.milliseconds - b.milliseconds);
}

await serve({
  async matrixProduct(job) {
    const { side, rows, unroll, sides, budget } = job;
    const context = await Context.create(chosenDevice(await Device.list()));
    // Small whole numbers keep every sum exact.
    const [a, b] = [7, 5].map((period) => Float32Array.from({ length: side ** 2 }, (_, at) => at % period));
    const args = {
      a: context.createBuffer(a),
      b: context.createBuffer(b),
      c: context.createBuffer('float', side ** 2),
    };
    const shapes = sides
      .flatMap((x) => sides.map((y) => [x, y]))
      .filter(([x, y]) => x * y >= 16 && x * y <= 1024);

    const tuned = await tune(context, SOURCE, {
      kernel: 'product',
      args,
      global: [side, side],
      local: shapes,
      defines: { ROWS: rows, UNROLL: unroll },
      workPerItem: [1, 'ROWS'],
      build: { defines: { SIDE: side } },
      budget,
      store: false,
    });
    await tuned.run(args);
    const lastRow = b
      .slice(0, side)
      .map((_, x) => a.slice(-side).reduce((sum, each, k) => sum + each * b[k * side + x], 0));
    expectSame((await args.c.read()).slice(-side), lastRow);

    // The leaders and the tuner's choice are timed again in turn, since the least of many noisy times is too low.
    const variants = await exhaust(context, args, job, shapes);
    const chosen = variants.find(({ name }) => name === JSON.stringify([tuned.defines, tuned.local]));
    const times = new Map([chosen, ...variants.slice(0, 4)].map((variant) => [variant, []]));
    for (let round = 0; round < 21; round++) {
      for (const [{ time }, samples] of times) samples.push(await time());
    }
    const medians = [...times.values()].map((samples) => samples.sort((x, y) => x - y)[10]);
    return [100 * (medians[0] / Math.min(...medians) - 1)];
  },
});
