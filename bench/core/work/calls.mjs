import { expectSame, microsSince, sample, time } from '../../harness/worker.mjs';
import { items, tally } from './fixtures.mjs';

/** `count` launches and then a finish, which is timed only when the job says `finished`. */
export async function launch(job, api) {
  const { x, y, count, next, check } = await tally(api);
  const add = api[`add${job.arguments}`];
  const value = job.arguments === 1 ? () => count(1) : next;
  const issue = () => {
    for (let i = 0; i < job.count; i++) add(value(), x, y, items);
  };
  const samples = await sample(job, async () => {
    const start = performance.now();
    issue();
    const issuing = microsSince(start, job.count);
    await api.finish();
    return job.finished ? microsSince(start, job.count) : issuing;
  });
  await check();
  return samples;
}

/** The time per operation, while each of `job.callers` callers awaits its own operations one after another. */
async function concurrently(job, createCaller) {
  const callers = await Promise.all(Array.from({ length: job.callers }, createCaller));
  const each = job.count / job.callers;
  const drive = async ({ operation }) => {
    for (let i = 0; i < each; i++) await operation();
  };
  const samples = await time(job, () => Promise.all(callers.map(drive)));
  for (const { check } of callers) await check();
  return samples.map((micros) => micros / job.count);
}

export function awaitedLaunch(job, api) {
  return concurrently(job, async () => {
    const { x, y, next, check } = await tally(api);
    return { operation: () => api.run(next(), x, y, items), check };
  });
}

/** A write, a launch and a read of 4 KiB, issued together and awaited once. */
export function roundTrip(job, api) {
  const length = 1024;
  return concurrently(job, async () => {
    const { x, y, count, expected, check } = await tally(api, length);
    const [input, output] = [new Uint32Array(length).fill(3), new Uint32Array(length)];
    return {
      operation: () => (count(3), api.roundTrip(input, x, y, output)),
      check: () => (expectSame(output, expected()), check()),
    };
  });
}

/** Creates a 1 MiB buffer, launches a kernel on it and disposes it, `count` times, and then finishes. */
export async function temporaryBuffer(job, api) {
  const { y, next, check } = await tally(api);
  const create = job.uninitialized ? api.createUninitialized : api.create;
  const samples = await time(job, () => {
    for (let i = 0; i < job.count; i++) {
      const scratch = create('uint', 2 ** 18);
      api.addThrough(next(), scratch, y, items);
      api.dispose(scratch);
    }
    return api.finish();
  });
  await check();
  return samples.map((micros) => micros / job.count);
}
