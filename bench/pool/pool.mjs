// The RC5 key search on each device alone, in one launch with no pool, and then the same keys through a pool.
import { Context, Device } from 'opencl-ts';
import { DevicePool, output } from 'opencl-ts/pool';
import { keyArguments } from '../../examples/rc5/contest.mjs';
import { serve } from '../harness/worker.mjs';

const SOURCE = new URL('../../examples/rc5/search.cl', import.meta.url);
const LOCAL = 64;
const GRAIN = LOCAL * 8;
const LARGEST_LAUNCH = 2 ** 30;
const definesOf = ({ type }) => ({ WIDTH: type === 'cpu' ? 8 : 1 });

/** Gives a function that searches some keys on one device, and the number of keys that takes it `milliseconds`. */
async function alone(device, milliseconds) {
  const context = await Context.create(device);
  const defines = definesOf(device);
  const { kernels } = await context.buildFile(SOURCE, { defines });
  async function search(start, keys) {
    const tally = context.createBuffer('uint', 2);
    const began = performance.now();
    for (let done = 0; done < keys; done += LARGEST_LAUNCH) {
      const count = Math.min(LARGEST_LAUNCH, keys - done);
      const args = { ...keyArguments({ start: start + BigInt(done), count }), tally };
      kernels.search.launch(args, { global: count / defines.WIDTH, local: LOCAL });
    }
    const [near] = await tally.read();
    tally.dispose();
    return { near, rate: keys / (performance.now() - began) };
  }
  let rate;
  for (let keys = GRAIN; ; keys *= 4) {
    // The first launch of a size may compile.
    await search(0n, keys);
    ({ rate } = await search(0n, keys));
    if (keys / rate > milliseconds / 20) break;
  }
  return { search, keys: Math.ceil((rate * milliseconds) / GRAIN) * GRAIN, context };
}

async function compare(devices, { milliseconds, rounds }) {
  const types = new Set(devices.map(({ type }) => type));
  const entries = [...types].map((type) => ({ type, defines: definesOf({ type }) }));
  const pool = await DevicePool.create({ devices, configuration: { version: 1, devices: entries } });
  const program = await pool.buildFile(SOURCE);
  const singles = [];
  for (const { name, platform } of pool.devices) {
    const device = devices.find((each) => each.name === name && each.platform.name === platform);
    devices = devices.filter((each) => each !== device);
    singles.push(await alone(device, milliseconds));
  }
  const together = (range) =>
    program.reduce('search', {
      range,
      args: (chunk) => ({ ...keyArguments(chunk), tally: output('uint', 2) }),
      local: LOCAL,
      workPerItem: 'WIDTH',
      initial: 0,
      reduce: (near, { outputs }) => near + outputs.tally[0],
    });
  await together(BigInt(singles.reduce((sum, { keys }) => sum + Math.ceil(keys / GRAIN / 4) * GRAIN, 0)));

  const samples = [];
  for (let round = 0; round < rounds; round++) {
    let [end, expected, sum] = [0n, 0, 0];
    for (const { search, keys } of singles) {
      const { near, rate } = await search(end, keys);
      [end, expected, sum] = [end + BigInt(keys), expected + near, sum + rate];
    }
    const began = performance.now();
    const near = await together(end);
    samples.push(100 * (1 - Number(end) / (performance.now() - began) / sum));
    if (near !== expected)
      throw new Error(`the pool counted ${near} near misses, and the devices ${expected}`);
  }
  for (const each of [pool, ...singles.map(({ context }) => context)]) await each[Symbol.asyncDispose]();
  return samples;
}

await serve({
  everyDevice: async (job) => compare(await Device.list(), job),

  async cpuHalves(job) {
    const cpu = (await Device.list()).find(({ type }) => type === 'cpu');
    const halves = await cpu.partition({ equally: cpu.info.maxComputeUnits >> 1 });
    return compare(halves.slice(0, 2), job);
  },
});
