import { Context, type Timing } from 'opencl-ts';
import { ScriptedDriver } from '../scripted';
import { useContext } from '../support/context';

const shared = useContext();
const one = { global: 1 };

function expectOrdered({ queued, submit, start, end, complete, milliseconds }: Timing) {
  expect(start).toBeGreaterThan(0n);
  expect([queued <= start, submit <= start, start <= end, end <= complete]).toEqual([true, true, true, true]);
  expect(milliseconds).toBe(Number(end - start) / 1e6);
}

test("a kernel's timing lies within the time that the host saw, and between markers", async () => {
  const { context, kernels } = shared;
  using queue = context.createQueue({ profiling: true });
  using x = context.createBuffer('uint', 1);
  const began = performance.now();
  const before = queue.marker();
  const event = kernels.churn.launch([x, 20_000], { ...one, queue });
  const after = queue.marker();
  const timing = await event.timing();
  expectOrdered(timing);
  expect(timing.milliseconds).toBeGreaterThan(0);
  expect(timing.milliseconds).toBeLessThan(performance.now() - began);
  expect((await before.timing()).end).toBeLessThanOrEqual(timing.end);
  expect((await after.timing()).end).toBeGreaterThanOrEqual(timing.start);
  expect(await event.timing()).toBe(timing);
});

test('lastEvent times run, write and read, small and large', async () => {
  const { context, kernels } = shared;
  using queue = context.createQueue({ profiling: true });
  expect(queue.lastEvent).toBeUndefined();
  for (const length of [4, 2 ** 20]) {
    using x = context.createBuffer('int', length);
    const steps = [
      () => x.write(new Int32Array(length).fill(3), { queue }),
      () => kernels.add.run([x, 4], { ...one, queue }),
      () => x.read({ queue }),
    ].map((step) => [step(), queue.lastEvent!] as const);
    const [write, run, read] = await Promise.all(steps.map(([, event]) => event.timing()));
    [write, run, read].forEach(expectOrdered);
    expect([write.end <= run.start, run.end <= read.start]).toEqual([true, true]);
    expect(((await steps[2][0]) as Int32Array).subarray(0, 2)).toEqual(new Int32Array([7, 3]));
  }
});

test('a kernel that was timed can go back to an ordinary queue, where timing() explains itself', async () => {
  const { context, kernels } = shared;
  using queue = context.createQueue({ profiling: true });
  using x = context.createBuffer('int', 1);
  const timed = kernels.add.launch([x, 1], { ...one, queue });
  const plain = kernels.add.launch([x, 1], one);
  await expect(plain.timing()).rejects.toThrow(/profiling: true/);
  expectOrdered(await timed.timing());
  expect((await x.read())[0]).toBe(2);
});

test('a skipped command has no timing, and an empty one has', async () => {
  const { context, kernels } = shared;
  using queue = context.createQueue({ profiling: true });
  using x = context.createBuffer('int', 1);
  using gate = context.createUserEvent();
  const controller = new AbortController();
  const run = kernels.add.run([x, 1], { ...one, queue, waitFor: gate, signal: controller.signal });
  const aborted = queue.lastEvent!;
  controller.abort();
  await expect(run).rejects.toMatchObject({ name: 'AbortError' });
  await expect(aborted.timing()).rejects.toMatchObject({ code: 'CL_PROFILING_INFO_NOT_AVAILABLE' });

  const skipped = kernels.add.launch([x, 1], { ...one, queue, waitFor: gate });
  gate.fail('no input');
  await expect(skipped.timing()).rejects.toThrow(/no input/);
  expect(
    (await kernels.add.launch([x, 1], { global: 0, queue }).timing()).milliseconds,
  ).toBeGreaterThanOrEqual(0);
});

test("the driver's events are released though the program keeps its own", async () => {
  using driver = new ScriptedDriver();
  await using context = await Context.create(await driver.device());
  const queue = context.createQueue({ profiling: true });
  const x = context.createBuffer('int', 1);
  const events = Array.from({ length: 300 }, (_, i) => x.fill(i, { queue }));
  expectOrdered(await events.at(-1)!.timing());
  await queue.marker().wait();
  await context.queue.marker().wait();
  await context.queue.marker().wait();
  expect(driver.counts().event.created).toBeGreaterThan(300);
  expect([driver.counts().event.live, driver.misuse()]).toEqual([0, []]);
});
