// opencl-ts, through its public API and default settings, in the shape that the works in work/ call.
import { Context, Device } from 'opencl-ts';
import { chosenDevice, serve } from '../harness/worker.mjs';
import { source, works } from './work/index.mjs';

const context = await Context.create(chosenDevice(await Device.list()));
const { queue } = context;
const { add1, add4, add20, addThrough, spin } = (await context.build(source)).kernels;

await serve(works, {
  create: (type, length) => context.createBuffer(type, length),
  createUninitialized: (type, length) => context.createBuffer(type, length, { uninitialized: true }),
  createPinned: (bytes) => context.createPinnedArray('uchar', bytes),
  dispose: (buffer) => buffer.dispose(),
  write: (buffer, array) => buffer.write(array),
  read: (buffer, into) => buffer.read({ into }),
  readFresh: (buffer) => buffer.read(),
  finish: () => queue.finish(),
  ready: () => queue.ready(),

  add1: (a, x, y, n) => add1.launch({ y }, { global: n }),
  add4: (a, x, y, n) => add4.launch({ a, x, y, n }, { global: n }),
  // prettier-ignore
  add20: (a, x, y, n) => add20.launch({
    a, x, y, n, b0: a, b1: a, b2: a, b3: a, b4: a, b5: a, b6: a, b7: a,
    b8: a, b9: a, b10: a, b11: a, b12: a, b13: a, b14: a, b15: a,
  }, { global: n }),
  addThrough: (a, scratch, y, n) => addThrough.launch({ a, scratch, y }, { global: n }),
  spin: (y, rounds) => spin.launch({ y, rounds }, { global: 1 }),
  run: (a, x, y, n) => add4.run({ a, x, y, n }, { global: n }),

  roundTrip(input, x, y, output) {
    const n = input.length;
    const written = x.write(input);
    add4.launch({ a: 1, x, y, n }, { global: n });
    return Promise.all([written, y.read({ into: output })]);
  },

  async buildAndRun(text, y) {
    const program = await context.build(text, { cache: false });
    await program.kernels.store.run([y], { global: 1 });
    program.dispose();
  },
});
context.dispose();
