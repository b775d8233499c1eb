import { runChild } from '../support/child';
import { useContext } from '../support/context';

const SOURCE = `
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void tile(global int *x, int at) {
  local int shared[64];
  shared[get_local_id(0) + at] = x[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[1] = shared[x[1]];
}
kernel void greet(int n) { printf("item %d of %d: %.1f %s\\n", (int)get_global_id(0), n, 1.5f, "done"); }`;
const shared = useContext(SOURCE);

test('a context and its queues say what they were made with', () => {
  const { context } = shared;
  expect(context.info.toJSON()).toMatchObject({ numDevices: 1, properties: [0x1084, expect.any(Number), 0] });
  const queue = context.createQueue({ profiling: true });
  expect([context.queue.info.properties, queue.info.properties]).toEqual([[], ['profiling']]);
  expect(queue.info.referenceCount).toBeGreaterThan(0);
  queue.dispose();
  expect(() => queue.info.referenceCount).toThrow(/disposed/);
  expect(() => context.createQueue({ outOfOrder: 1 as never })).toThrow(/'outOfOrder' must be true or false/);
});

test('a kernel gives its name, its required work-group size and its local memory', () => {
  const { tile, greet } = shared.kernels;
  expect(tile.info).toMatchObject({ functionName: 'tile', numArgs: 2 });
  const info = tile.workGroupInfo();
  expect([info.compileWorkGroupSize, greet.workGroupInfo().compileWorkGroupSize]).toEqual([
    [4, 2, 1],
    [0, 0, 0],
  ]);
  expect(info.localMemSize).toBeGreaterThanOrEqual(256);
  expect(info.workGroupSize).toBeGreaterThanOrEqual(8);
  expect(info.preferredWorkGroupSizeMultiple).toBeGreaterThan(0);
  expect(info.globalWorkSize).toBeUndefined();
  expect(() => tile.workGroupInfo({} as never)).toThrow(/a Device/);
});

test('an event gives its type and its status', async () => {
  const { context, kernels } = shared;
  const { queue } = context;
  using x = context.createBuffer('int', 2);
  using gate = context.createUserEvent();
  const reading = x.read();
  const events = [
    queue.lastEvent!,
    x.fill(0),
    kernels.tile.launch([x, 0], { global: [4, 2] }),
    queue.marker(),
  ];
  await Promise.all([reading, queue.finish()]);
  events.push(gate, queue.barrier({ waitFor: gate }));
  expect(events.map(({ info }) => [info.commandType, info.commandExecutionStatus])).toEqual([
    ['readBuffer', 0],
    ['fillBuffer', 0],
    ['ndRangeKernel', 0],
    ['marker', 0],
    ['user', 2],
    ['barrier', 3],
  ]);
  gate.fail();
  expect(events[5].info.commandExecutionStatus).toBe(-14);
  await expect(queue.finish()).rejects.toThrow(/user event failed/);
});

test('printf reaches standard output before the promise settles, and when nothing is awaited', async () => {
  const { stdout, code } = await runChild(`
    const context = await cl.Context.create();
    const { greet } = (await context.build(${JSON.stringify(SOURCE)})).kernels;
    console.log('before');
    await greet.run([1], { global: 1 });
    console.log('after');
    greet.launch([2], { global: 1 });`);
  expect([code, stdout]).toEqual([0, 'before\nitem 0 of 1: 1.5 done\nafter\nitem 0 of 2: 1.5 done']);
});
