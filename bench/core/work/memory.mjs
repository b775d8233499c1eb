import { setImmediate as nextTurn } from 'node:timers/promises';
import { hostArray, items, repeatedTransfer, tally } from './fixtures.mjs';

const MiB = 2 ** 20;

/** How far a write and a read raise the process's peak memory above what it held with its array in place. */
export async function peakMemory({ size }, api) {
  const array = hostArray(size).fill(1);
  const before = process.memoryUsage.rss();
  const { act, check } = await repeatedTransfer(api, array, 'write');
  await act();
  await check();
  return [(process.resourceUsage().maxRSS * 1024 - before) / MiB];
}

/** The growth of resident memory over the last four fifths of `count` steps. The first fifth fills pools. */
async function growth(api, count, step) {
  async function residentAfter(steps) {
    for (let i = 0; i < steps; i++) {
      step();
      if (i % 1000 === 999) await api.ready();
    }
    await api.finish();
    globalThis.gc();
    await nextTurn();
    // V8 sizes its heap by the rate of allocation, so the heap's empty part says nothing about leaks.
    const { rss, heapTotal, heapUsed } = process.memoryUsage();
    return rss - heapTotal + heapUsed;
  }
  const before = await residentAfter(count / 5);
  return [((await residentAfter(count - count / 5)) - before) / MiB];
}

export async function launchGrowth({ count }, api) {
  const { x, y, next, check } = await tally(api);
  const samples = await growth(api, count, () => api.add4(next(), x, y, items));
  await check();
  return samples;
}

export async function bufferGrowth({ count }, api) {
  const { y, next, check } = await tally(api);
  const samples = await growth(api, count, () => {
    const a = next();
    const scratch = api.create('uint', items + a * 64);
    api.addThrough(a, scratch, y, items);
    api.dispose(scratch);
  });
  await check();
  return samples;
}
