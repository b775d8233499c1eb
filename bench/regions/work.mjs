// The work that both Node contestants run.
import { randomFillSync } from 'node:crypto';
import { expectSame, time } from '../harness/worker.mjs';

/**
 * One awaited transfer after another. `ways[job.way](width, height)` gives `write`, `read` and `dispose` for an
 * image, for the right half of a buffer that is twice as wide, or for a whole buffer through a mapping.
 */
export async function region(job, ways) {
  const { write, read, dispose } = ways[job.way](job.width, job.height);
  const data = randomFillSync(new Uint8Array(job.bytes));
  const result = new Uint8Array(job.bytes);
  const writing = job.direction === 'write';
  if (!writing) await write(data);
  const samples = await time(job, writing ? () => write(data) : () => read(result), job.count);
  if (writing) await read(result);
  expectSame(result, data);
  dispose();
  return samples;
}
