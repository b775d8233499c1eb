// What no driver here shows: missing features, memory apart from the host's, faults, and what stays unreleased.
import { Context } from 'opencl-ts';
import { type DeviceScript, ScriptedDriver } from '../scripted';
import { noise, sameBytes } from '../support/context';
import { counting, indicesOf, moved } from './support';

const PIPES = { pipeSupport: true, maxPipeArgs: 4, pipeMaxPacketSize: 64 };
const IMAGE = { width: 4, height: 4, channelType: 'float' } as const;
const driverOf = (device: DeviceScript = {}) => new ScriptedDriver({ platforms: [{ devices: [device] }] });

test.each([
  ['images', { imageSupport: false }, (context) => context.createImage(IMAGE)],
  ['images', { imageSupport: false }, (context) => context.createSampler()],
  ['pipes', { pipeSupport: false }, (context) => context.createPipe('int', 1)],
  ['shared virtual memory', { svmCapabilities: [] }, (context) => context.createSvmBuffer('int', 1)],
  [
    'fine-grained shared virtual memory',
    {},
    (context) => context.createSvmBuffer('int', 1, { fineGrain: true }),
  ],
  [
    'atomics in shared virtual memory',
    { svmCapabilities: ['coarseGrainBuffer', 'fineGrainBuffer'] },
    (context) => context.createSvmBuffer('int', 1, { atomics: true }),
  ],
])('a device without %s is named, and the driver is not called', async (feature, device, create) => {
  using driver = driverOf(device);
  await using context = await Context.create(await driver.device());
  await expect(async () => create(context)).rejects.toThrow(
    new RegExp(`needs ${feature}, which .*Scripted GPU.* lacks`),
  );
  expect(driver.calls().filter(({ name }) => /Image|Sampler|Pipe|SVM/.test(name))).toEqual([]);
});

test.each([[[900, 700, 1]], [[300, 200, 11]], [[600_000, 2, 1]]])(
  'a box of %j reaches a card in chunks',
  async (size) => {
    using driver = driverOf({ image3dMaxWidth: 2 ** 20 });
    await using context = await Context.create(await driver.device());
    const [width, height, depth] = size;
    const layout = { origin: [1, 1, 0], rowPitch: width + 2, slicePitch: (width + 2) * (height + 1) };
    const inLayout = indicesOf(size, layout);
    const [first, second] = [0, 2 ** 30].map((start) => counting(layout.slicePitch * depth, start));
    const expected = moved(first, inLayout, second, inLayout);
    const packed = Int32Array.from(inLayout, (at) => second[at]);

    using buffer = context.createBuffer(first);
    await buffer.writeRect(second, { size, ...layout, host: layout });
    expect(sameBytes(await buffer.read(), expected)).toBe(true);
    expect(sameBytes(await buffer.readRect({ size, ...layout }), packed)).toBe(true);

    const sizes = { width: width + 2, height: height + 1, depth };
    using image = context.createImage({ ...sizes, order: 'r', channelType: 'signedInt32', data: first });
    await image.write(packed, { size, origin: layout.origin });
    const into = await image.read({ size, origin: layout.origin, host: layout, into: first.slice() });
    expect([sameBytes(into, expected), sameBytes(await image.read(), expected)]).toEqual([true, true]);
    expect(driver.calls('clEnqueueReadBufferRect').length).toBeGreaterThan(1);
    expect(driver.misuse()).toEqual([]);
  },
);

test('rectangles and mappings work past 4 GiB', async () => {
  using driver = driverOf({ globalMemSize: 2 ** 34, maxMemAllocSize: 2 ** 33 });
  await using context = await Context.create(await driver.device());
  using buffer = context.createBuffer('int', 2 ** 30 + 8, { uninitialized: true });
  const rect = { origin: [1, 0], size: [2, 2], rowPitch: 2 ** 30 };
  await buffer.writeRect(counting(4, 1), rect);
  expect(await buffer.readRect(rect)).toEqual(counting(4, 1));
  using mapping = await buffer.map({ offset: 2 ** 30 + 1, length: 2 });
  expect(mapping.array).toEqual(counting(2, 3));
});

/** Makes one object of each class, and uses them. */
async function useAll(context: Context) {
  const image = context.createImage(IMAGE);
  const buffer = context.createBuffer(noise(64));
  const line = context.createImage({ width: 4, channelType: 'unormInt8', buffer });
  line.fill([0, 0, 0, 0]);
  const svm = await context.createSvmBuffer('int', 4, { fineGrain: true });
  const mappings = await Promise.all([image.map(), line.map(), svm.map()]);
  return [...mappings, image, line, buffer, svm, context.createSampler(), context.createPipe('int', 4)];
}
const EVERYTHING = { ...PIPES, svmCapabilities: ['coarseGrainBuffer', 'fineGrainBuffer'] };

test.each(['objects', 'context'])('disposing the %s releases everything, once', async (what) => {
  using driver = driverOf(EVERYTHING);
  const context = await Context.create(await driver.device());
  const before = driver.leaks();
  const objects = await useAll(context);
  if (what === 'objects') {
    for (const object of objects) await object[Symbol.asyncDispose]();
    context.trim();
    await settled(() => driver.leaks(), before);
  }
  await context[Symbol.asyncDispose]();
  await settled(() => driver.leaks(), {});
  expect(driver.misuse()).toEqual([]);
});

/** Releases happen on other threads. */
async function settled(actual: () => object, expected: object) {
  for (let tries = 0; tries < 500 && JSON.stringify(actual()) !== JSON.stringify(expected); tries++) {
    await new Promise((resume) => setTimeout(resume, 10));
  }
  expect(actual()).toEqual(expected);
}

test.each([
  'clCreateImage',
  'clEnqueueFillImage',
  'clEnqueueMapImage',
  'clEnqueueMapBuffer',
  'clSVMAlloc',
] as const)('when %s fails, a promise rejects and nothing leaks', async (name) => {
  using driver = driverOf(EVERYTHING);
  const context = await Context.create(await driver.device());
  driver.on(name, { fail: 'CL_OUT_OF_RESOURCES' });
  await expect(useAll(context)).rejects.toThrow(/CL_OUT_OF_RESOURCES|ALLOCATION_FAILURE/);
  await context[Symbol.asyncDispose]().catch(() => {});
  await settled(() => driver.leaks(), {});
  expect(driver.misuse()).toEqual([]);
});
