import { Context, struct } from 'opencl-ts';
import { addon } from '../../lib/runtime/addon';
import { noise, sameBytes, useContext } from '../support/context';
import { counting } from './support';

const shared = useContext();

describe.each(['views', 'copies'])('where the runtime allows %s', (way) => {
  beforeEach(() => {
    // This is the addon's answer when Node-API says napi_no_external_buffers_allowed.
    if (way === 'copies') jest.spyOn(addon(), 'view').mockReturnValue(undefined);
  });
  afterEach(() => jest.restoreAllMocks());

  test('the host sees what a kernel wrote, and a kernel what the host wrote', async () => {
    using buffer = shared.context.createBuffer(counting(6));
    shared.kernels.add.launch([buffer, 10], { global: 6 });
    const mapping = await buffer.map({ offset: 2, length: 3 });
    const { array } = mapping;
    expect(array).toEqual(counting(3, 12));
    array[1] = -1;
    const unmapped = mapping.unmap();
    expect(array).toHaveLength(0);
    shared.kernels.add.launch([buffer, 100], { global: 6 });
    expect([...(await buffer.read())]).toEqual([110, 111, 112, 99, 114, 115]);
    await unmapped.wait();
  });

  test('megabytes are overwritten and then read', async () => {
    const data = noise(9_000_001);
    using buffer = shared.context.createBuffer('uchar', data.length);
    {
      using mapping = await buffer.map({ mode: 'overwrite' });
      mapping.array.set(data);
    }
    using queue = shared.context.createQueue();
    await using mapping = await buffer.map({ mode: 'read', queue });
    expect(sameBytes(mapping.array, data)).toBe(true);
  });

  test('structs and images are mapped too', async () => {
    using points = shared.context.createBuffer(struct('Point', { x: 'int', y: 'float' }), 2);
    using image = shared.context.createImage({ width: 3, height: 2, channelType: 'signedInt32' });
    const [a, b] = await Promise.all([points.map(), image.map({ origin: [2, 1] })]);
    a.array.set(1, { x: 4, y: 0.5 });
    b.array.set([1, 2, 3, 4]);
    for (const mapping of [a, b]) mapping.dispose();
    expect((await points.read()).get(1)).toEqual({ x: 4, y: 0.5 });
    expect([...(await image.read()).subarray(19)]).toEqual([0, 1, 2, 3, 4]);
  });

  test.each(['mapping', 'buffer', 'context'])('disposing the %s empties the array', async (owner) => {
    await using context = await Context.create(shared.context.device);
    const buffer = context.createBuffer(counting(4));
    const mapping = await buffer.map();
    const view = mapping.array.subarray(1);
    ({ mapping, buffer, context })[owner].dispose();
    mapping.dispose();
    expect([mapping.disposed, mapping.array.length, view.length, view[0]]).toEqual([true, 0, 0, undefined]);
    expect(() => mapping.unmap()).toThrow(/disposed/);
  });

  test('an array whose bytes were moved away never shows the next buffer', async () => {
    await using context = await Context.create(shared.context.device);
    const buffer = context.createBuffer(counting(1024));
    const mapping = await buffer.map();
    const stream = new ReadableStream({ type: 'bytes', start: (source) => source.enqueue(mapping.array) });
    const { value: stolen } = await stream.getReader().read();
    expect(() => mapping.unmap()).toThrow(/stays mapped/);
    await expect(buffer.read()).rejects.toThrow(/stays mapped/);
    buffer.dispose();
    using next = context.createBuffer('int', 1024);
    await next.fill(7).wait();
    stolen.fill(1);
    expect(await next.read()).toEqual(new Int32Array(1024).fill(7));
  });

  test('a pinned array transfers', async () => {
    using pinned = await shared.context.createPinnedArray('int', 3);
    using buffer = shared.context.createBuffer(counting(3));
    expect(await buffer.read({ into: pinned.array })).toEqual(counting(3));
  });
});

test('mapped elements are closed to commands and to other writers, and the rest are not', async () => {
  using buffer = shared.context.createBuffer('int', 4096);
  const step = buffer.alignment;
  using rest = buffer.subBuffer({ offset: step });
  const first = await buffer.map({ length: step, mode: 'read' });
  const second = await buffer.map({ length: 2, mode: 'read' });
  await expect(buffer.map({ length: 1 })).rejects.toThrow('The buffer is mapped: unmap it first');
  await expect(buffer.write(counting(1))).rejects.toThrow(/is mapped/);
  expect(() => shared.kernels.add.launch([buffer, 1], { global: 1 })).toThrow(
    "Argument 'x' of kernel 'add' is mapped",
  );
  await shared.kernels.add.run([rest, 5], { global: 1 });
  first.dispose();
  expect(() => buffer.fill(1)).toThrow(/is mapped/);
  second.dispose();
  expect([...(await buffer.read({ offset: step - 1, length: 2 }))]).toEqual([0, 5]);
});

test('a mapping outlives its queue, and an empty one works', async () => {
  using buffer = shared.context.createBuffer(counting(2));
  const queue = shared.context.createQueue({ outOfOrder: true });
  const mapping = await buffer.map({ queue });
  using empty = await buffer.map({ offset: 1, length: 0 });
  queue.dispose();
  mapping.array[0] = 9;
  mapping.dispose();
  expect([empty.array.length, ...(await buffer.read())]).toEqual([0, 9, 1]);
});

test.each(['aborted', 'failed', 'disposed'])('a map that is %s leaves the contents usable', async (how) => {
  using buffer = shared.context.createBuffer(counting(4));
  using view = buffer.reinterpret('int');
  using gate = shared.context.createUserEvent();
  const controller = new AbortController();
  const mapping = view.map({ mode: 'overwrite', waitFor: gate, signal: controller.signal });
  if (how === 'aborted') controller.abort(new Error('aborted'));
  else if (how === 'failed') gate.fail(new Error('failed'));
  else {
    view.dispose();
    gate.complete();
  }
  await expect(mapping).rejects.toThrow(how);
  expect(await buffer.read()).toEqual(counting(4));
  expect(buffer.info.mapCount).toBe(0);
});

test('misuse is refused, and leaves nothing mapped', async () => {
  using buffer = shared.context.createBuffer('int', 4, { hostAccess: 'read-only' });
  await expect(buffer.map()).rejects.toThrow(/hostAccess is 'read-only'/);
  await expect(buffer.map({ mode: 'write' })).rejects.toThrow(/one of 'read', 'read-write', 'overwrite'/);
  await expect(buffer.map({ mode: 'read', length: 5 })).rejects.toThrow(RangeError);
  await expect(buffer.map({ mode: 'read', queue: 1 })).rejects.toThrow(/must be a CommandQueue/);
  await expect(buffer.map({ flags: 1 })).rejects.toThrow(/no option 'flags'/);
  await buffer.fill(1).wait();
  using mapping = await buffer.map({ mode: 'read' });
  expect(() => shared.context.createBuffer('int', mapping)).toThrow(/its elements are in \.array/);
});
