import { time } from '../../harness/worker.mjs';
import { hostArray, repeatedTransfer } from './fixtures.mjs';

/** One awaited transfer after another. */
export async function transfer(job, api) {
  const pinned = job.pinned ? await api.createPinned(job.bytes) : undefined;
  const { act, check } = await repeatedTransfer(api, pinned?.array ?? hostArray(job.bytes), job.direction);
  const samples = await time(job, act, job.count);
  await check();
  pinned?.dispose();
  return samples;
}
