// The other library is OpenCL's own loader, called through koffi.
import { setTimeout as sleep } from 'node:timers/promises';
import koffi from 'koffi';
import {
  Context,
  importBuffer,
  importContext,
  importImage,
  importQueue,
  nativeHandle,
  withNative,
} from 'opencl-ts';
import { loaderPath } from '../../lib/devices/system';
import { Handle } from '../../lib/runtime/call';
import { ScriptedDriver } from '../scripted';
import { runChild } from '../support/child';
import { SOURCE, useContext } from '../support/context';

const shared = useContext();
const loader = koffi.load(loaderPath());
const func = (declaration: string) => loader.func(declaration.replace(/\bP\b/g, 'uintptr_t'));
const clCopy = func('int clEnqueueCopyBuffer(P, P, P, size_t, size_t, size_t, uint32_t, P, P)');
const clRead = func('int clEnqueueReadBuffer(P, P, uint32_t, size_t, size_t, void *, uint32_t, P, P)');
const clCreateContext = func('P clCreateContext(P, uint32_t, const P *, P, P, P)');
const clCreateQueue = func('P clCreateCommandQueue(P, P, uint64_t, P)');
const clCreateBuffer = func('P clCreateBuffer(P, uint64_t, size_t, void *, P)');
const clCreateSubBuffer = func('P clCreateSubBuffer(P, uint64_t, uint32_t, const size_t *, P)');
const clCreateImage = func('P clCreateImage(P, uint64_t, const uint32_t *, const size_t *, void *, P)');
const [clReleaseContext, clReleaseQueue, clReleaseMemory, clRetainMemory] = [
  'ReleaseContext',
  'ReleaseCommandQueue',
  'ReleaseMemObject',
  'RetainMemObject',
].map((name) => func(`int cl${name}(P)`));
const [READ_ONLY, COPY_HOST, HOST_NO_ACCESS, OUT_OF_ORDER, PROFILING] = [4, 32, 512, 1, 2];

const getters = new Map();
function ask(kind: string, handle, code: number) {
  if (!getters.has(kind)) getters.set(kind, func(`int clGet${kind}Info(P, uint32_t, size_t, void *, P)`));
  const answer = new BigUint64Array(1);
  expect(getters.get(kind)(handle, code, 8, answer, 0)).toBe(0);
  return answer[0];
}
const copy = ({ queue, objects: [from, to] }) => clCopy(queue, from, to, 0, 0, 8, 0, 0, 0);
const ints = (...values: number[]) => shared.context.createBuffer(new Int32Array(values));

describe('handles out', () => {
  test('the driver agrees with each handle', async () => {
    const { context, program } = shared;
    expect(ask('Program', nativeHandle(program), 0x1161)).toBe(nativeHandle(context));
    expect(ask('Device', nativeHandle(context.device), 0x1031)).toBe(nativeHandle(context.device.platform));
    await withNative(context.queue, [ints(1), ints()], ({ queue, device, context: own, objects }) => {
      expect([ask('CommandQueue', queue, 0x1090), ask('CommandQueue', queue, 0x1091)]).toEqual([own, device]);
      expect([ask('MemObject', objects[0], 0x1106), objects[1]]).toEqual([nativeHandle(context), 0n]);
    });
    expect(() => nativeHandle(context.queue as never)).toThrow(/withNative\(\) lends queues/);
  });

  test.each([{}, { outOfOrder: true }, { profiling: true }])(
    'a slow library keeps its place among commands on other queues, with %j',
    async (options) => {
      const { context, kernels } = shared;
      using queue = context.createQueue(options);
      using gate = context.createUserEvent();
      const [x, y] = [ints(1, 2), context.createBuffer('int', 2)];
      kernels.add.launch([x, 10], { global: 2, waitFor: gate });
      const lent = withNative(queue, [x, y], async (handles) => sleep(20).then(() => copy(handles)));
      const event = queue.lastEvent!;
      x.fill(0, { queue });
      x.dispose();
      kernels.add.launch([y, 100], { global: 2 });
      setTimeout(() => gate.complete(), 10);
      expect([[...(await y.read())], await lent, event.status]).toEqual([[111, 112], 0, 'complete']);
      if (queue.profiling) expect((await event.timing()).milliseconds).toBeGreaterThan(0);
    },
  );

  test('shared virtual memory is lent as a buffer, where the device has it', async () => {
    const { context } = shared;
    const making = context.createSvmBuffer('int', 2);
    if (context.device.features.svm === 'absent')
      return expect(making).rejects.toThrow(/shared virtual memory/);
    using x = await making;
    await expect(withNative(context.queue, [x.at(1)], () => {})).rejects.toThrow(/the whole SvmBuffer/);
    await withNative(context.queue, [ints(8, 9), x], copy);
    expect([...(await x.read())]).toEqual([8, 9]);
  });

  test('a block that the library retains goes to no other buffer', async () => {
    const { queue } = shared.context;
    const x = ints(5, 6);
    const kept = await withNative(queue, [x], ({ objects }) => (clRetainMemory(objects[0]), objects[0]));
    x.dispose();
    const other = ints(7, 8);
    const y = ints(0, 0);
    await withNative(queue, [y, other], ({ queue, objects }) => copy({ queue, objects: [kept, objects[0]] }));
    expect([[...(await y.read())], clReleaseMemory(kept)]).toEqual([[5, 6], 0]);
  });

  test('a callback that throws, fails to start or is aborted leaves the queue usable', async () => {
    const { context } = shared;
    const { queue } = context;
    const [x, y, use] = [ints(1, 2), ints(0, 0), jest.fn()];
    const throwing = withNative(queue, [x, y], (handles) => {
      throw new Error(`status ${copy(handles)}`);
    });
    await expect(throwing).rejects.toThrow('status 0');
    const [failing, idle] = [context.createUserEvent(), context.createUserEvent()];
    const skipped = withNative(queue, [x], use, { waitFor: failing });
    failing.fail(new Error('no input'));
    await expect(skipped).rejects.toThrow(/no input/);
    const aborted = withNative(queue, [x], use, { waitFor: idle, signal: AbortSignal.timeout(5) });
    await expect(aborted).rejects.toMatchObject({ name: 'TimeoutError' });
    expect([[...(await y.read())], use.mock.calls]).toEqual([[1, 2], []]);
  });

  test('the context can be disposed during a loan', async () => {
    const context = await Context.create(shared.context.device);
    const x = context.createBuffer(new Int32Array([3, 4]));
    const seen = new Int32Array(2);
    const lent = withNative(context.queue, [x], async ({ queue, objects }) => {
      await sleep(10);
      return clRead(queue, objects[0], 1, 0, 8, seen, 0, 0, 0);
    });
    await context[Symbol.asyncDispose]();
    expect([await lent, [...seen]]).toEqual([0, [3, 4]]);
    expect(() => nativeHandle(context)).toThrow(/disposed/);
    await expect(withNative(context.queue, [], () => {})).rejects.toThrow(/disposed/);
    await expect(withNative(shared.context.queue, [x], () => {})).rejects.toThrow(
      /Object 1 .* another context/,
    );
  });

  test('a callback that waits for its own queue ends in an error', async () => {
    const { stdout, code } = await runChild(`
      const context = await cl.Context.create();
      const x = context.createBuffer('int', 1);
      await cl.withNative(context.queue, [x], () => x.read()).catch((error) => console.log(error.message));`);
    expect([code, stdout]).toEqual([0, expect.stringContaining('never settled')]);
  });

  test('wrong arguments are refused', async () => {
    const { queue } = shared.context;
    const use = () => {};
    await expect(withNative(shared.context as never, [], use)).rejects.toThrow(/must be a CommandQueue/);
    await expect(withNative(queue, ints(1) as never, use)).rejects.toThrow(/must be a list/);
    await expect(withNative(queue, [7 as never], use)).rejects.toThrow(/Object 1 of withNative/);
    await expect(withNative(queue, [], undefined as never)).rejects.toThrow(/must be a function/);
    await expect(withNative(queue, [], use, { wait: 1 } as never)).rejects.toThrow(/no option 'wait'/);
  });
});

describe('handles in', () => {
  const foreignBuffer = (flags: number, data: Int32Array) =>
    clCreateBuffer(nativeHandle(shared.context), flags | COPY_HOST, data.byteLength, data, 0);

  test("a kernel runs on another library's context, queue and buffer, which outlive either owner", async () => {
    const device = nativeHandle(shared.context.device);
    const rawContext = clCreateContext(0, 1, [device], 0, 0, 0);
    const rawQueue = clCreateQueue(rawContext, device, PROFILING, 0);
    const [from, raw] = [
      [1, 2],
      [0, 0],
    ].map((data) => clCreateBuffer(rawContext, COPY_HOST, 8, Int32Array.from(data), 0));
    const context = await importContext(rawContext);
    const queue = importQueue(context, rawQueue, { name: 'Theirs' });
    const x = importBuffer(context, raw, 'int');
    expect(() => importBuffer(shared.context, raw, 'int')).toThrow(/another context/);
    expect([context.devices, x.length, context.memory.used]).toEqual([shared.context.devices, 2, 0]);
    const { add } = (await context.build(SOURCE)).kernels;

    copy({ queue: rawQueue, objects: [from, raw] });
    expect([clReleaseMemory(from), clReleaseContext(rawContext)]).toEqual([0, 0]);
    const profiler = context.createProfiler();
    expect((await add.launch([x, 10], { global: 2, queue }).timing()).end).toBeGreaterThan(0n);
    expect(await withNative(queue, [x], (lent) => [lent.queue, ...lent.objects])).toEqual(
      [rawQueue, raw].map(BigInt),
    );
    expect(profiler.entries[0]).toMatchObject({ name: 'add', queue: 'Theirs' });
    await context[Symbol.asyncDispose]();

    const seen = new Int32Array(2);
    expect([clRead(rawQueue, raw, 1, 0, 8, seen, 0, 0, 0), [...seen]]).toEqual([0, [11, 12]]);
    expect([clReleaseMemory(raw), clReleaseQueue(rawQueue)]).toEqual([0, 0]);
  });

  test('imports of a buffer and of its sub-buffer keep their order, after their owner has let go', async () => {
    const { context, kernels } = shared;
    const step = context.device.info.memBaseAddrAlign / 32;
    const raw = foreignBuffer(0, new Int32Array(3 * step).fill(1));
    const rawPart = clCreateSubBuffer(raw, 0, 0x1220, [4 * step, 8 * step], 0);
    using part = importBuffer(context, rawPart, 'int');
    using whole = importBuffer(context, raw, 'int');
    [rawPart, raw].forEach((handle) => clReleaseMemory(handle));
    using queue = context.createQueue();
    using gate = context.createUserEvent();
    kernels.add.launch([part.subBuffer({ offset: step }), 5], { global: step, queue, waitFor: gate });
    const reading = whole.read({ offset: 2 * step - 1, length: 2 });
    setTimeout(() => gate.complete(), 10);
    expect([...(await reading)]).toEqual([1, 6]);
  });

  test("an imported queue's marker and finish() cover the library's slow work, and every reference is given back", async () => {
    using driver = new ScriptedDriver();
    const devices = await driver.devices();
    const theirs = await Context.create(devices[0]);
    const { engine } = theirs;
    const raw = new Handle();
    engine.call('clCreateBuffer', [theirs.handle, 0, 4, null], raw);
    const context = await importContext(nativeHandle(theirs), { devices });
    const queue = importQueue(context, engine.pointer(theirs.queue.handle));
    const x = importBuffer(context, engine.pointer(raw), 'int');
    driver.on('clEnqueueFillBuffer', { delay: 30 });
    const fill = (value) =>
      engine.call('clEnqueueFillBuffer', [theirs.queue.handle, raw, Int32Array.of(value), 4, 0, 4]);
    fill(1);
    expect([...(await x.read({ waitFor: queue.marker() }))]).toEqual([1]);
    fill(2);
    await queue.finish();
    await theirs[Symbol.asyncDispose]();
    expect([...(await x.read())]).toEqual([2]);
    await context[Symbol.asyncDispose]();
    expect([driver.leaks(), driver.misuse()]).toEqual([{}, []]);
  });

  test("a buffer's flags and size are kept to", async () => {
    const { context, kernels } = shared;
    const raw = foreignBuffer(READ_ONLY | HOST_NO_ACCESS, new Int32Array([1, 2, 3]));
    using x = importBuffer(context, raw, 'int');
    expect(() => kernels.add.launch([x, 1], { global: 3 })).toThrow(/read-only/);
    await expect(x.read()).rejects.toThrow(/hostAccess is 'none'/);
    expect(() => importBuffer(context, raw, 'long')).toThrow(/12 bytes are not a whole number of long/);
    expect(() => importImage(context, raw)).toThrow(/type buffer, not an image/);
    clReleaseMemory(raw);
  });

  test('an image comes with its size and format', async () => {
    const { context } = shared;
    const pixels = Uint8Array.from({ length: 3 * 2 * 4 }, (_, at) => at);
    const description = [0x10f1, 3, 2, 0, 0, 0, 0, 0, 0];
    const raw = clCreateImage(nativeHandle(context), COPY_HOST, [0x10b5, 0x10d2], description, pixels, 0);
    using image = importImage(context, raw);
    expect(() => importBuffer(context, raw, 'uchar')).toThrow(/type image2d, not a buffer/);
    clReleaseMemory(raw);
    expect(image).toMatchObject({
      type: '2d',
      size: [3, 2],
      format: { order: 'rgba', channelType: 'unormInt8' },
    });
    expect([...(await image.read())]).toEqual([...pixels]);
  });

  test('what cannot be a handle, and an out-of-order queue, are refused', async () => {
    const { context } = shared;
    await expect(importContext(0n)).rejects.toThrow(RangeError);
    await expect(importContext(nativeHandle(context), { devices: [] })).rejects.toThrow(
      /one or more Devices/,
    );
    for (const handle of [undefined, '0x10', 1.5, 2 ** 53, ints(1)])
      expect(() => importBuffer(context, handle as never, 'int')).toThrow(/must be an address/);
    expect(() => importQueue(context, -1)).toThrow(RangeError);
    expect(() => importQueue(context.device as never, 1)).toThrow(/must be a Context/);
    const raw = clCreateQueue(nativeHandle(context), nativeHandle(context.device), OUT_OF_ORDER, 0);
    // A device with no such queues makes none.
    expect(() => importQueue(context, raw)).toThrow(raw ? /needs an in-order queue/ : /other than null/);
    if (raw) clReleaseQueue(raw);
  });
});
