// A kernel that writes far out of bounds. A GPU faults; on a CPU driver the kernel would take the process with it.
import { execFileSync } from 'node:child_process';
import { runChild } from '../support/child';
import { CLEAN } from './programs';

// Jest must know what to skip before any test runs, and cannot wait for a promise then.
const ASK = `require('opencl-ts').Device.select().then(({ type, platform }) => console.log(type, platform.name))`;
const device = execFileSync(process.execPath, ['-e', ASK], { encoding: 'utf8', env: process.env });
// Oclgrind claims to be of every type.
const testOnGpu = device.startsWith('gpu') && !device.includes('Oclgrind') ? test : test.skip;

testOnGpu(
  'on a GPU, a kernel that faults rejects every pending promise with the cause, and the process lives',
  async () => {
    const result = await runChild(`
    const context = await cl.Context.create();
    const { stray } = (await context.build('kernel void stray(global int *x, long at) { x[at] = 1; }')).kernels;
    const [x, large] = [context.createBuffer('int', 1), context.createBuffer('uchar', 2 ** 24)];
    const [second, third] = [context.createQueue(), context.createQueue({ outOfOrder: true })];
    const pinned = await context.createPinnedArray('uchar', 2 ** 24);
    await Promise.all([stray.run([x, 0], { global: 1 }), large.read()]);

    const event = stray.launch([x, 2 ** 44], { global: 1 });
    const pending = [
      event.wait(),
      x.read(),
      stray.run([x, 0], { global: 1 }),
      x.read({ queue: second }),
      large.write(new Uint8Array(2 ** 24), { queue: second }),
      large.read({ queue: third, waitFor: event, into: pinned.array }),
      x.map({ queue: third }),
      context.queue.finish(),
    ];
    const outcomes = await Promise.allSettled(pending);
    const later = await Promise.allSettled([context.createBuffer('int', 1000).read(), large.read()]);
    await context[Symbol.asyncDispose]().catch(() => {});
    const tell = ({ reason }) => (reason ? reason.name + ': ' + reason.message : 'resolved');
    console.log(JSON.stringify([outcomes.map(tell), later.map(tell)]));`);
    expect(result).toMatchObject(CLEAN);
    const [pending, later] = JSON.parse(result.stdout);
    expect(pending).toEqual(Array(8).fill(expect.stringMatching(/^OpenCLError: .*Kernel 'stray'/s)));
    // Whether a context outlives a fault is up to its driver.
    expect(later).toEqual(Array(2).fill(expect.stringMatching(/^(OpenCLError: |resolved$)/)));
  },
);
