import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Context } from 'opencl-ts';
import { ScriptedDriver } from '../scripted';
import nvidia from '../scripted/platforms/nvidia.json';
import { noise, sameBytes, useContext } from '../support/context';

const shared = useContext();
const one = { global: 1 };
const folder = mkdtempSync(join(tmpdir(), 'trace '));
afterAll(() => rmSync(folder, { recursive: true }));

test('it records what is queued between its start and its stop, on ordinary queues, and keeps their order', async () => {
  const { context, kernels } = shared;
  using side = context.createQueue({ name: 'side', outOfOrder: true });
  using x = context.createBuffer('uint', 1);
  using y = context.createBuffer(new Int32Array(8));
  using large = context.createBuffer('uchar', 3 * 2 ** 20, { uninitialized: true });
  const churn = () => kernels.churn.launch([x, 5000], one);
  churn();
  using profiler = context.createProfiler();
  churn();
  kernels.add.launch([y, 1], { global: [4, 2], local: [2, 1], queue: side });
  kernels.add.launch([y, 1], { global: 0 });
  context.queue.marker();
  const writing = large.write(noise(large.length));
  churn();
  const stopping = profiler.stop();
  churn();
  await Promise.all([writing, stopping]);

  let expected = 0;
  for (let i = 0; i < 20_000; i++)
    expected = (Math.imul(expected ^ (expected >>> 7), 1664525) + 1013904223) >>> 0;
  expect((await x.read())[0]).toBe(expected);
  const on = (name: string) => profiler.entries.filter(({ queue }) => queue === name);
  expect(on('Default queue')).toMatchObject([
    { kind: 'kernel', name: 'churn', global: [1], bytes: 0 },
    { kind: 'memory', name: 'Writing a buffer', bytes: large.length },
    { kind: 'kernel', name: 'churn' },
  ]);
  expect(on('side')).toMatchObject([{ name: 'add', global: [4, 2], local: [2, 1] }]);
  const times = profiler.entries.filter(({ name }) => name === 'churn').map((entry) => entry.milliseconds);
  expect(profiler.totals.find(({ name }) => name === 'churn')).toMatchObject({
    count: 2,
    milliseconds: times[0] + times[1],
    shortest: Math.min(...times),
    longest: Math.max(...times),
  });
  expect(profiler.summary()).toMatch(new RegExp(`^churn +2 +${(times[0] + times[1]).toFixed(3)} `, 'm'));
  expect(profiler.summary()).toMatch(/^Writing a buffer +1 .* 3\.00 /m);
});

test('past its limit it keeps totals only, and leaves out what did not run', async () => {
  const { context } = shared;
  using x = context.createBuffer(new Int32Array(4));
  using gate = context.createUserEvent();
  using small = context.createProfiler({ limit: 3 });
  using whole = context.createProfiler();
  for (let i = 0; i < 10; i++) x.fill(i);
  x.fill(0, { waitFor: gate });
  await expect(small.stop({ signal: AbortSignal.timeout(10) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  gate.fail('called off');
  await Promise.all([small.stop(), whole.stop()]);
  expect([small.entries.length, small.dropped, whole.entries.length]).toEqual([3, 7, 10]);
  expect(small.totals).toMatchObject([{ name: 'Filling a buffer', count: 10, bytes: 160 }]);
  expect(small.summary()).toMatch(/first 3 operations and leaves out 7/);
  await expect(context.queue.finish()).rejects.toThrow(/called off/);
  expect(() => context.createProfiler({ limit: -1 })).toThrow(RangeError);
});

test('the trace has a named track for each queue, with slices that do not overlap, on the clock of the process', async () => {
  const { context, kernels } = shared;
  const name = 'a "queue"\n';
  using queue = context.createQueue({ name });
  using x = context.createBuffer('int', 1);
  const began = performance.now();
  using profiler = context.createProfiler();
  for (let i = 0; i < 600; i++) kernels.add.launch([x, 1], { ...one, queue });
  await x.read();
  await profiler.stop();
  const ended = performance.now();
  await profiler.writeTrace(join(folder, 'trace.json'));

  const events = JSON.parse(readFileSync(join(folder, 'trace.json'), 'utf8')).traceEvents;
  const named = (kind: string) => events.filter((event) => event.ph === 'M' && event.name === kind);
  expect(named('process_name')).toMatchObject([{ args: { name: context.device.name } }]);
  expect(named('thread_name').map(({ args }) => args.name)).toEqual([name, 'Default queue']);
  const slices = events.filter(({ ph, tid }) => ph === 'X' && tid === named('thread_name')[0].tid);
  expect(slices.map((slice) => slice.name)).toEqual(['Clearing a new buffer', ...Array(600).fill('add')]);
  expect(slices.slice(1).every(({ ts }, at) => ts + 1e-4 >= slices[at].ts + slices[at].dur)).toBe(true);
  expect(slices[0].ts / 1000).toBeGreaterThan(began - 1);
  expect(slices.at(-1).ts / 1000).toBeLessThan(ended + 1);
  await expect(profiler.writeTrace(join(folder, 'missing', 'trace.json'))).rejects.toMatchObject({
    code: 'ENOENT',
  });
});

test('a transfer that crosses a bus in chunks is one entry, and nothing leaks', async () => {
  using driver = new ScriptedDriver({ platforms: [nvidia] });
  const context = await Context.create(await driver.device());
  const data = noise(5 * 2 ** 20);
  const profiler = context.createProfiler();
  const x = context.createBuffer(data);
  expect(sameBytes(await x.read(), data)).toBe(true);
  await context[Symbol.asyncDispose]();
  expect(driver.calls('clEnqueueReadBuffer').length).toBeGreaterThan(1);
  expect(profiler.entries).toMatchObject([
    { name: 'Writing a buffer', queue: 'Uploads', bytes: data.length },
    { name: 'Reading a buffer', queue: 'Default queue', bytes: data.length },
  ]);
  expect([driver.leaks(), driver.misuse()]).toEqual([{}, []]);
});
