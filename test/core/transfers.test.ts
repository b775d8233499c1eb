import { noise, sameBytes, transferAway, useContext } from '../support/context';

const shared = useContext();
const MiB = 2 ** 20;
// One size goes whole through staging, and the other in slices.
const SIZES = [1000, 9 * MiB + 13];

test.each([1, 63, 4097, MiB / 4 + 1, MiB + 1, 5 * MiB - 3, 70 * MiB + 7])(
  '%d bytes go and come back',
  async (size) => {
    const data = noise(size, size);
    using buffer = shared.context.createBuffer('uchar', size + 5);
    await buffer.write(data, { offset: 3 });
    const whole = await buffer.read();
    expect(sameBytes(whole.subarray(3, -2), data)).toBe(true);
    expect([...whole.subarray(0, 3), ...whole.subarray(-2)]).toEqual([0, 0, 0, 0, 0]);
    expect(sameBytes(buffer.readSync({ offset: 3, length: size, into: new Uint8Array(size) }), data)).toBe(
      true,
    );
  },
);

test.each(SIZES)('%d bytes go and come back through a queue that times them', async (size) => {
  using queue = shared.context.createQueue({ profiling: true });
  using buffer = shared.context.createBuffer('uchar', size);
  await buffer.write(noise(size), { queue });
  expect(sameBytes(await buffer.read({ queue }), noise(size))).toBe(true);
});

test('a loop of small awaited transfers lets the event loop turn', async () => {
  using buffer = shared.context.createBuffer(new Int32Array(1));
  await buffer.read();
  let turned = false;
  setImmediate(() => (turned = true));
  for (let i = 0; i < 3; i++) await buffer.write(Int32Array.of(i));
  expect([turned, ...(await buffer.read())]).toEqual([true, 2]);
});

test('large transfers keep their place among launches', async () => {
  const length = MiB;
  const range = { global: 1, offset: length - 1 };
  using x = shared.context.createBuffer('int', length);
  const writes = [x.write(new Int32Array(length).fill(1))];
  shared.kernels.add.launch([x, 10], range);
  const first = x.read();
  writes.push(x.write(new Int32Array(length).fill(2)));
  shared.kernels.add.launch([x, 20], range);
  const second = x.read();
  await Promise.all(writes);
  expect([...(await first).subarray(-2), ...(await second).subarray(-2)]).toEqual([1, 11, 2, 22]);
});

test('more concurrent transfers than staging holds, on several queues', async () => {
  const queues = Array.from({ length: 8 }, () => shared.context.createQueue());
  const callers = Array.from({ length: 100 }, async (_, i) => {
    const data = noise(i % 10 === 0 ? 5 * MiB : 200_000, i + 1);
    const queue = queues[i % 8];
    using buffer = shared.context.createBuffer('uchar', data.length);
    const [, back] = await Promise.all([buffer.write(data, { queue }), buffer.read({ queue })]);
    return sameBytes(back, data);
  });
  expect(await Promise.all(callers)).toEqual(Array(100).fill(true));
  for (const queue of queues) queue.dispose();
});

test('a large transfer outlives its buffer and its queue', async () => {
  const queue = shared.context.createQueue();
  const buffer = shared.context.createBuffer('uchar', 3 * MiB);
  const both = Promise.all([buffer.write(noise(3 * MiB), { queue }), buffer.read({ queue })]);
  buffer.dispose();
  queue.dispose();
  shared.context.trim();
  expect(sameBytes((await both)[1], noise(3 * MiB))).toBe(true);
});

test.each(SIZES)(
  'an array of %d bytes that is taken away gives a rejection or the right data',
  async (size) => {
    using buffer = shared.context.createBuffer('uchar', size);
    const into = new Uint8Array(size);
    const reading = buffer.read({ into });
    transferAway(into.buffer);
    await expect(reading).rejects.toThrow(/lost its memory/);

    const data = noise(size);
    const writing = buffer.write(data);
    transferAway(data.buffer);
    const expected = await writing.then(
      () => noise(size),
      () => new Uint8Array(size),
    );
    expect(sameBytes(await buffer.read(), expected)).toBe(true);
  },
);

describe.each(SIZES)('aborting a transfer of %d bytes', (size) => {
  let gate, controller, buffer;
  beforeEach(() => {
    gate = shared.context.createUserEvent();
    shared.context.queue.marker({ waitFor: gate });
    controller = new AbortController();
    buffer = shared.context.createBuffer('uchar', size);
    buffer.fill(1);
  });
  async function abort(promise) {
    controller.abort(new Error('enough'));
    await expect(promise).rejects.toThrow('enough');
  }

  test('a read leaves its array alone', async () => {
    const into = new Uint8Array(size);
    await abort(buffer.read({ into, signal: controller.signal }));
    gate.complete();
    await shared.context.queue.finish();
    expect(into.includes(1)).toBe(false);
  });

  test('a write that nothing depends on is skipped', async () => {
    await abort(buffer.write(new Uint8Array(size).fill(2), { signal: controller.signal }));
    gate.complete();
    expect((await buffer.read()).includes(2)).toBe(false);
  });

  test('a write that a later command needs still happens, with the data as it was', async () => {
    const data = noise(size);
    const writing = buffer.write(data, { signal: controller.signal });
    const reading = buffer.read();
    await abort(writing);
    data.fill(0);
    gate.complete();
    expect(sameBytes(await reading, noise(size))).toBe(true);
  });
});

describe('pinned arrays', () => {
  test('start at zero, and transfer whole or in views', async () => {
    using pinned = await shared.context.createPinnedArray('int', MiB);
    using x = shared.context.createBuffer('int', 3);
    expect(pinned.array.some(Boolean)).toBe(false);
    pinned.array.set([1, 2, 3], 1000);
    await x.write(pinned.array.subarray(1000, 1003));
    shared.kernels.add.launch([x, 5], { global: 3 });
    await x.read({ into: pinned.array.subarray(MiB - 3) });
    expect([...pinned.array.subarray(MiB - 4)]).toEqual([0, 6, 7, 8]);
  });

  test('are emptied by dispose, and a transfer in flight still finishes', async () => {
    const pinned = await shared.context.createPinnedArray('uchar', MiB);
    using buffer = shared.context.createBuffer('uchar', MiB);
    using gate = shared.context.createUserEvent();
    pinned.array.set(noise(MiB));
    const writing = buffer.write(pinned.array, { waitFor: gate });
    pinned.dispose();
    expect(pinned.array).toHaveLength(0);
    gate.complete();
    await writing;
    expect(sameBytes(await buffer.read(), noise(MiB))).toBe(true);
  });
});
