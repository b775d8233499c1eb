import { Context, struct } from 'opencl-ts';
import { counting, testIf } from './support';

const Hit = struct('Hit', { id: 'int', weight: 'float' });
const SOURCE = `
typedef float real_t;
kernel void evens(global const int *x, write_only pipe int out, global int *refused) {
  int value = x[get_global_id(0)];
  if (value % 2 == 0 && write_pipe(out, &value) != 0) atomic_inc(refused);
}
kernel void drain(read_only pipe int in, global int *out) {
  for (int value, n = 0; read_pipe(in, &value) == 0; ) out[n++] = value;
}
kernel void send(write_only pipe Hit out, Hit hit) { write_pipe(out, &hit); }
kernel void receive(read_only pipe Hit in, global Hit *out) { Hit hit; read_pipe(in, &hit); *out = hit; }
kernel void aliased(write_only pipe real_t out) { real_t one = 1; write_pipe(out, &one); }`;

const withPipes = testIf((info) => info.maxPipeArgs);
let context: Context;
let kernels;
beforeAll(async () => {
  context = await Context.create();
  if (context.device.info.maxPipeArgs)
    ({ kernels } = await context.build(SOURCE, { structs: [Hit], language: '2.0' }));
});
afterAll(() => context?.[Symbol.asyncDispose]());

withPipes('packets pass from one kernel to another, across queues', async () => {
  using pipe = context.createPipe('int', 64);
  using x = context.createBuffer(counting(100, 1));
  using out = context.createBuffer('int', 50);
  using refused = context.createBuffer('int', 1);
  using queue = context.createQueue();
  kernels.evens.launch({ x, out: pipe, refused }, { global: 100 });
  kernels.drain.launch({ in: pipe, out }, { global: 1, queue });
  expect((await out.read()).sort()).toEqual(counting(50, 1).map((i) => 2 * i));
  expect([...(await refused.read())]).toEqual([0]);
  expect([pipe.type, pipe.capacity, pipe.info.type]).toEqual(['int', 64, 'pipe']);
  expect(pipe.pipeInfo).toMatchObject({ packetSize: 4, maxPackets: 64 });
});

withPipes('packets can be structs, and outlast a dispose', async () => {
  const pipe = context.createPipe(Hit, 1);
  using out = context.createBuffer(Hit, 1);
  kernels.send.launch([pipe, { id: 7, weight: 0.5 }], { global: 1 });
  kernels.receive.launch([pipe, out], { global: 1 });
  pipe.dispose();
  expect((await out.read()).get(0)).toEqual({ id: 7, weight: 0.5 });
  expect(() => kernels.receive.launch([pipe, out], { global: 1 })).toThrow(/has been disposed/);
});

withPipes('the wrong packet or object is refused', async () => {
  const launch = (out) => kernels.aliased.run({ out }, { global: 1 });
  await launch(context.createPipe('float', 1));
  await expect(launch(context.createPipe('int', 1))).rejects.toThrow(
    /a Pipe<'float'>, but was given a Pipe<'int'>/,
  );
  await expect(launch(context.createPipe('float4', 1))).rejects.toThrow(TypeError);
  await expect(launch(context.createBuffer('float', 1))).rejects.toThrow(TypeError);
  expect(() =>
    kernels.drain.launch([context.createPipe('int', 1), context.createPipe('int', 1)], { global: 1 }),
  ).toThrow(/must be a DeviceBuffer/);
  const Large = struct('Large', { bytes: ['uchar', context.device.info.pipeMaxPacketSize + 1] });
  expect(() => context.createPipe(Large, 1)).toThrow(/packets have at most/);
});

test.each([0, -1, 1.5, 2 ** 32])('a capacity of %d is refused', (capacity) => {
  expect(() => context.createPipe('int', capacity)).toThrow(RangeError);
});
