import { Context, struct } from 'opencl-ts';
import { addon } from '../../lib/runtime/addon';
import { noise, sameBytes, useContext } from '../support/context';
import { counting, testIf } from './support';

const Link = struct('Link', { next: 'ulong', value: 'int' });
const shared = useContext(`
typedef struct Link { global struct Link *next; int value; } Link;
kernel void add(global int *x, int amount) { x[get_global_id(0)] += amount; }
kernel void first(global int4 *x, global int4 *out) { *out = *x; }
kernel void walk(global void *head, global int *out) {
  for (global Link *link = head; link; link = link->next) *out++ = link->value++;
}
kernel void where(global int *x, global ulong *out) { *out = (ulong)x; }`);

const having = (capability: string) => testIf((info) => info.svmCapabilities?.includes(capability));
const [coarse, fine] = [having('coarseGrainBuffer'), having('fineGrainBuffer')];

describe.each([
  ['coarse', coarse, false],
  ['fine', fine, true],
] as const)('%s grain', (_, test, fineGrain) => {
  test('starts as zeros or as its data, and does all that a buffer does', async () => {
    const { context, kernels } = shared;
    using x = await context.createSvmBuffer('int', counting(4), { fineGrain });
    using zeros = await context.createSvmBuffer('int', 4, { fineGrain });
    using plain = context.createBuffer('int', 4);
    expect(await zeros.read()).toEqual(new Int32Array(4));
    x.fill(7, { length: 1 });
    kernels.add.launch([x, 10], { global: 4 });
    kernels.add.launch([x.at(3), 100], { global: 1 });
    {
      using mapping = await x.map();
      expect([...mapping.array]).toEqual([17, 11, 12, 113]);
      mapping.array[1] = 0;
    }
    x.migrate({ to: 'host' });
    x.copyTo(plain);
    kernels.add.launch([plain, 1], { global: 4 });
    expect([...(await plain.read())]).toEqual([18, 1, 13, 114]);
    using large = await context.createSvmBuffer('uchar', noise(3_000_001), { fineGrain });
    expect(sameBytes(await large.read(), noise(3_000_001))).toBe(true);
  });

  test('a kernel and the host agree on addresses', async () => {
    using x = await shared.context.createSvmBuffer('int', 8, { fineGrain });
    using out = shared.context.createBuffer('ulong', 1);
    shared.kernels.where.launch([x.at(5), out], { global: 1 });
    expect([(await out.read())[0], x.at(5).address]).toEqual([x.address + 20n, x.address + 20n]);
  });

  test('a kernel follows pointers into the buffers that it reaches, in order with their commands', async () => {
    const { context, kernels } = shared;
    using near = await context.createSvmBuffer(Link, 2, { fineGrain });
    const far = await context.createSvmBuffer(Link, 3, { fineGrain });
    using out = context.createBuffer('int', 3);
    using queue = context.createQueue();
    using gate = context.createUserEvent();
    near.fill({ next: far.at(2).address, value: 1 }, { length: 1 });
    near.fill({ next: 0n, value: 3 }, { offset: 1 });
    far.fill({ next: near.at(1).address, value: 2 }, { queue, waitFor: gate });
    kernels.walk.launch([near, out], { global: 1, reaches: [far] });
    const after = far.read({ queue });
    far.dispose();
    gate.complete();
    expect([...(await out.read()), (await after).get(2).value]).toEqual([1, 2, 3, 3]);
    // The next launch must not inherit the freed buffer.
    kernels.walk.launch([near.at(1), out], { global: 1 });
    expect((await out.read())[0]).toBe(4);
  });
});

fine('the array of a fine-grained buffer needs no mapping, and is emptied by dispose', async () => {
  const x = await shared.context.createSvmBuffer('int', 3, { fineGrain: true });
  const { array } = x;
  array[1] = 5;
  await shared.kernels.add.run([x, 1], { global: 3 });
  expect([...array]).toEqual([1, 6, 1]);
  x.dispose();
  expect(array).toHaveLength(0);
  expect(() => x.array).toThrow(/has been disposed/);
});

having('atomics')('the host and a running kernel count together', async () => {
  const { kernels } = await shared.context.build('kernel void count(global int *n) { atomic_inc(n); }');
  using n = await shared.context.createSvmBuffer('int', 1, { atomics: true });
  const running = kernels.count.run([n], { global: 200_000 });
  for (let i = 0; i < 200_000; i++) Atomics.add(n.array, 0, 1);
  await running;
  expect(n.array[0]).toBe(400_000);
});

fine('where the runtime forbids views, there is no array but there are mappings', async () => {
  const view = jest.spyOn(addon(), 'view').mockReturnValue(undefined);
  try {
    using x = await shared.context.createSvmBuffer('int', counting(2), { fineGrain: true });
    expect(() => x.array).toThrow(/runtime forbids.*use map\(\)/);
    using mapping = await x.map();
    expect(mapping.array).toEqual(counting(2));
  } finally {
    view.mockRestore();
  }
});

coarse('it counts against the budget, and may be empty', async () => {
  await using context = await Context.create(shared.context.device, { memoryBudget: 1000 });
  using first = await context.createSvmBuffer('int', 200);
  await expect(context.createSvmBuffer('int', 200)).rejects.toThrow(/budget of 1000/);
  await expect(context.createSvmBuffer('int', 2 ** 40)).rejects.toThrow(RangeError);
  using empty = await context.createSvmBuffer('int', 0);
  expect([(await empty.read()).length, context.memory.used]).toEqual([0, first.byteLength]);
  const late = context.createSvmBuffer('int', 1);
  context.dispose();
  await expect(late).rejects.toThrow(/disposed/);
});

coarse('misuse is refused', async () => {
  const { context, kernels } = shared;
  const x = await context.createSvmBuffer('int', 8);
  using floats = await context.createSvmBuffer('float', 8);
  using out = context.createBuffer('int', 4);
  const launch = (pointer, reaches?) => () => kernels.first.launch([pointer, out], { global: 1, reaches });
  expect(() => x.array).toThrow(/made without fineGrain/);
  expect(() => x.at(9)).toThrow(RangeError);
  expect(launch(x.at(1))).toThrow(/a multiple of 16 bytes/);
  expect(launch(floats.at(0))).toThrow(/was given an SvmPointer<'float'>/);
  expect(launch(x, x)).toThrow(/'reaches' must be an array/);
  expect(launch(x, [out])).toThrow(/'reaches'\[0\] must be an SvmBuffer/);
  await floats.map();
  expect(launch(x, [floats])).toThrow(/'reaches'\[0\] is mapped/);
  const pointer = x.at(4);
  x.dispose();
  expect(launch(pointer)).toThrow(/has been disposed/);
  expect(launch(out, [x])).toThrow(/has been disposed/);
  expect(() => pointer.address).toThrow(/has been disposed/);
  await expect(context.createSvmBuffer('int', new Float32Array(1))).rejects.toThrow(TypeError);
  await expect(context.createSvmBuffer('int', 1, { fine: true })).rejects.toThrow(/no option 'fine'/);
});
