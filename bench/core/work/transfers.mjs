import { expectSame, time } from '../../harness/worker.mjs';
import { hostArrays } from './fixtures.mjs';

/** One awaited transfer after another. `job.direction` is 'write', 'read' or 'fresh' (a read that allocates). */
export async function transfer(job, api) {
  const { bytes, direction } = job;
  let { input, output } = hostArrays(bytes);
  const pinned = job.pinned ? await api.createPinned(bytes) : undefined;
  if (pinned && direction === 'write') {
    pinned.array.set(input);
    input = pinned.array;
  } else if (pinned) {
    output = pinned.array.fill(0);
  }

  const buffer = api.createUninitialized('uchar', bytes);
  const operations = {
    write: () => api.write(buffer, input),
    read: () => api.read(buffer, output),
    fresh: async () => (output = await api.readFresh(buffer, bytes)),
  };
  if (direction !== 'write') await operations.write();
  const samples = await time(job, operations[direction], job.count);
  if (direction === 'write') await operations.read();
  expectSame(output, input);
  api.dispose(buffer);
  pinned?.dispose();
  return samples;
}
