// An awaited copy on the device that reads and writes as many bytes, together, as a function must.
import { Context, Device } from 'opencl-ts';
import { chosenDevice, expectSame, serve, time } from '../harness/worker.mjs';
import { BYTES, FUNCTIONS } from './functions.mjs';

const context = await Context.create(chosenDevice(await Device.list()));

async function copy(job) {
  const words = Math.ceil((job.length * FUNCTIONS[job.work].moved(BYTES[job.type])) / 8);
  const [from, to] = [0, 1].map(() => context.createBuffer('uint', words));
  from.fill(7);
  const samples = await time(job, () => {
    from.copyTo(to);
    return context.queue.finish();
  });
  expectSame(await to.read({ offset: words - 1 }), Uint32Array.of(7));
  for (const buffer of [from, to]) buffer.dispose();
  return samples;
}

await serve(Object.fromEntries(Object.keys(FUNCTIONS).map((work) => [work, copy])));
context.dispose();
