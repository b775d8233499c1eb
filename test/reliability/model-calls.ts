// The calls that the model test makes. Each takes random whole numbers, and so is valid in any state.
import { ok, rejects } from 'node:assert';
import { noise } from '../support/context';
import { pick, same, type Twin, type World } from './model-world';

type Call = (world: World, twin: Twin, n: number[]) => unknown;

const data = (length: number, seed: number) => new Int32Array(noise(length * 4, seed + 1).buffer);

/** Half of all ranges are the whole, since several paths are only for that. */
function rangeOf({ model }: Twin, a: number, b: number, most = Infinity) {
  const offset = a % 2 ? 0 : (a >> 1) % (model.length + 1);
  const length = Math.min(most, a % 2 ? model.length : b % (model.length - offset + 1));
  return { offset, length, part: model.subarray(offset, offset + length) };
}

const overlap = (a: Int32Array, b: Int32Array) =>
  a.buffer === b.buffer &&
  a.byteOffset < b.byteOffset + b.byteLength &&
  b.byteOffset < a.byteOffset + a.byteLength;

/** A few lengths recur, so that blocks are reused. The last two are past what is staged whole. */
export async function create(world: World, [size, how, seed]: number[]) {
  const { context } = world;
  const length =
    size % 16 === 0 ? pick([66_000, 270_000], size >> 4) : pick([0, 1, 7, 64, 100, 1100], size >> 4);
  const model = how % 2 ? data(length, seed) : new Int32Array(length);
  const contents = how % 2 ? model : length;
  const shared = how % 16 < 2 && context.device.features.svm !== 'absent';
  const buffer = shared
    ? await context.createSvmBuffer('int', contents)
    : context.createBuffer('int', contents);
  world.twins.push({ buffer, model });
}

const MISTAKES: ((world: World, twin: Twin) => unknown)[] = [
  (_, { buffer }) => buffer.read({ offset: buffer.length, length: 1 }),
  (_, { buffer }) => buffer.write(new Int32Array(2), { offset: Math.max(0, buffer.length - 1) }),
  (_, { buffer }) => buffer.write(new Float32Array(1)),
  (_, { buffer }) => buffer.fill(1.5),
  (_, { buffer }) => buffer.fill(1, { length: -1 }),
  (_, { buffer }) => buffer.fill(1, { waitFor: [buffer] }),
  (_, { buffer }) => buffer.fill(1, { queue: buffer }),
  (_, { buffer }) => buffer.fill(1, { ofset: 1 }),
  (_, { buffer }) => buffer.map({ mode: 'write' }),
  (_, { buffer }) => buffer.subBuffer({ offset: buffer.length + 1 }),
  ({ disposed }, { buffer }) => buffer.copyTo(disposed.at(-1)),
  ({ disposed }, { buffer }) => (disposed.at(-1) ?? buffer).read({ signal: disposed[0] ? undefined : 1 }),
  ({ context }) => context.createBuffer('int', 2 ** 40),
  ({ context, kernels }, { buffer }) =>
    kernels ? kernels.add.launch([buffer, 2 ** 31], { global: 1 }) : context.createQueue({ device: 0 }),
  ({ context, kernels }, { buffer }) =>
    kernels ? kernels.twice.run([buffer, buffer], { global: 3, local: 2 }) : context.createBuffer('int', NaN),
];

/** By name, with how often each is chosen. */
export const CALLS: Record<string, [weight: number, call: Call]> = {
  create: [3, (world, _, n) => create(world, n)],
  dispose: [
    3,
    (world, twin) => {
      world.twins.splice(world.twins.indexOf(twin), 1);
      world.disposed.push(twin.buffer);
      twin.buffer.dispose();
    },
  ],
  subBuffer: [
    2,
    (world, { buffer, model }, [a, b]) => {
      const offset = (a % (Math.floor(model.length / buffer.alignment) + 1)) * buffer.alignment;
      const length = b % (model.length - offset + 1);
      world.twins.push({
        buffer: buffer.subBuffer({ offset, length }),
        model: model.subarray(offset, offset + length),
      });
    },
  ],
  write: [
    5,
    (world, twin, [a, b, queue, wait, seed]) => {
      const { offset, length, part } = rangeOf(twin, a, b);
      const { options, skipped } = world.place(queue, wait);
      const source = data(length, seed);
      world.expect(twin.buffer.write(source, { offset, ...options }), skipped);
      world.addEvent(options.queue.lastEvent, skipped);
      if (!skipped) part.set(source);
    },
  ],
  read: [
    6,
    (world, twin, [a, b, queue, wait, how]) => {
      const { offset, length, part } = rangeOf(twin, a, b);
      const { options, skipped } = world.place(queue, wait);
      const [expected, into] = [part.slice(), how % 2 ? undefined : new Int32Array(length + 1).subarray(1)];
      world.expect(twin.buffer.read({ offset, length, into, ...options }), skipped, (got) =>
        same(got, expected),
      );
    },
  ],
  readSync: [
    1,
    (world, { buffer, model }, [queue]) => {
      world.endGates();
      try {
        same(buffer.readSync({ queue: pick(world.queues, queue) }), model);
      } catch (error) {
        world.excuse(error);
      }
    },
  ],
  fill: [
    4,
    (world, twin, [a, b, queue, wait, value]) => {
      const { offset, length, part } = rangeOf(twin, a, b);
      const { options, skipped } = world.place(queue, wait);
      world.addEvent(twin.buffer.fill(value, { offset, length, ...options }), skipped);
      if (!skipped) part.fill(value);
    },
  ],
  copy: [
    4,
    (world, twin, [a, b, queue, wait, other, at]) => {
      const target = pick(world.twins, other);
      const { offset, length, part } = rangeOf(twin, a, b, target.model.length);
      const targetOffset = at % (target.model.length - length + 1);
      const { options, skipped } = world.place(queue, wait);
      const copy = () => twin.buffer.copyTo(target.buffer, { offset, length, targetOffset, ...options });
      if (overlap(part, target.model.subarray(targetOffset, targetOffset + length)))
        return rejects(async () => copy(), /overlap/);
      world.addEvent(copy(), skipped);
      if (!skipped) target.model.set(part, targetOffset);
    },
  ],
  rectangle: [
    2,
    (world, { buffer, model }, [a, b, queue, wait, seed]) => {
      const rowPitch = 2 + (a % 300);
      const [width, height] = [1 + (b % (rowPitch - 1)), Math.floor(model.length / rowPitch)];
      const { options, skipped } = world.place(queue, wait);
      const rect = { size: [width, height], rowPitch, ...options };
      const rows = Array.from({ length: height }, (_, y) =>
        model.subarray(y * rowPitch, y * rowPitch + width),
      );
      const packed = data(width * height, seed);
      if (seed % 2) {
        rows.forEach((row, y) => packed.set(row, y * width));
        return void world.expect(buffer.readRect(rect), skipped, (got) => same(got, packed));
      }
      world.expect(buffer.writeRect(packed, rect), skipped);
      if (!skipped) rows.forEach((row, y) => row.set(packed.subarray(y * width, (y + 1) * width)));
    },
  ],
  throughImage: [
    1,
    (world, twin, [first, second, other]) => {
      const target = pick(world.twins, other);
      if (
        Math.min(twin.model.length, target.model.length) < 64 ||
        'address' in twin.buffer ||
        'address' in target.buffer
      )
        return;
      using image = world.context.createImage({ width: 4, height: 4, channelType: 'signedInt32' });
      image.copyFrom(twin.buffer, { queue: pick(world.queues, first) });
      image.copyTo(target.buffer, { queue: pick(world.queues, second) });
      target.model.set(twin.model.slice(0, 64));
    },
  ],
  add: [
    6,
    (world, { buffer, model }, [size, amount, queue, wait, how]) => {
      if (!world.kernels) return;
      const { add } = world.kernels;
      const { options, skipped } = world.place(queue, wait);
      const launch = { global: Math.min(model.length, size % 33), local: 1, ...options };
      if (how % 3) world.addEvent(add.launch([buffer, amount], launch), skipped);
      else world.expect(add.run({ amount, x: buffer }, launch), skipped);
      for (let i = 0; !skipped && i < launch.global; i++) model[i] += amount;
    },
  ],
  twice: [
    3,
    (world, from, [other, queue, wait]) => {
      const to = pick(world.twins, other);
      if (!world.kernels || overlap(from.model, to.model)) return;
      const { options, skipped } = world.place(queue, wait);
      const global = Math.min(from.model.length, to.model.length, 32);
      const event = world.kernels.twice.launch([from.buffer, to.buffer], { global, local: 1, ...options });
      world.addEvent(event, skipped);
      for (let i = 0; !skipped && i < global; i++) to.model[i] = 2 * from.model[i];
    },
  ],
  map: [
    1,
    (world, twin, [a, b, queue, seed]) => {
      const { offset, length, part } = rangeOf(twin, a, b);
      world.endGates();
      return world.expect(
        twin.buffer.map({ offset, length, queue: pick(world.queues, queue) }),
        false,
        (mapping) => {
          const { array } = mapping;
          same(array, part);
          part.set(data(length, seed));
          array.set(part);
          mapping.dispose();
          ok(array.length === 0, 'An unmapped array is still attached');
        },
      );
    },
  ],
  // What is written is what the buffer holds already, so the model need not know whether the write was skipped.
  abort: [
    2,
    (world, { buffer, model }, [how, queue, wait]) => {
      const controller = new AbortController();
      const options = { ...world.place(queue, wait).options, signal: controller.signal };
      const array = model.slice();
      const started = how % 2 ? buffer.write(array, options) : buffer.read({ into: array, ...options });
      controller.abort(new Error('aborted'));
      array.fill(-1);
      world.expect(
        started.catch((error) => error.message === 'aborted' || Promise.reject(error)),
        false,
      );
    },
  ],
  marker: [
    1,
    (world, _, [how, queue, wait]) => {
      const { options, skipped } = world.place(queue, wait);
      world.addEvent(options.queue[how % 2 ? 'marker' : 'barrier']({ waitFor: options.waitFor }), skipped);
    },
  ],
  gate: [2, (world, _, [fate]) => world.addGate(fate % 5 === 0)],
  endGate: [2, (world, _, [which]) => world.endGate(which)],
  replaceQueue: [
    1,
    (world, _, [which, how]) => {
      const queue = world.context.createQueue({ profiling: how % 2 === 1, outOfOrder: how % 4 > 1 });
      const [old] = world.queues.splice(which % world.queues.length, 1, queue);
      world.expect(old[Symbol.asyncDispose](), false);
    },
  ],
  trim: [1, ({ context }) => context.trim()],
  pause: [2, () => new Promise(setImmediate)],
  settle: [1, (world) => world.settle()],
  mistake: [
    4,
    (world, twin, [which]) =>
      rejects(async () => pick(MISTAKES, which)(world, twin), {
        name: /^(Type|Range)Error$/,
        message: /^(?!Cannot read)/,
      }),
  ],
};
