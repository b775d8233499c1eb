// @node-3d/opencl, in the shape that the works in work/ call. Argument types are given, which spares it a query,
// and an awaited operation is a non-blocking enqueue with one event callback.
import { cl, completion, context, queue } from '../harness/node-3d.mjs';
import { serve } from '../harness/worker.mjs';
import { source, works } from './work/index.mjs';

const program = cl.createProgramWithSource(context, source);
cl.buildProgram(program);
const [add1, add4, add20, addThrough, spin] = ['add1', 'add4', 'add20', 'addThrough', 'spin'].map((name) =>
  cl.createKernel(program, name),
);

const enqueue = (kernel, n, event) => cl.enqueueNDRangeKernel(queue, kernel, 1, null, [n], null, null, event);
const enqueueWrite = (buffer, array, event) =>
  cl.enqueueWriteBuffer(queue, buffer, false, 0, array.byteLength, array, null, event);
const read = (buffer, into) =>
  completion(cl.enqueueReadBuffer(queue, buffer, false, 0, into.byteLength, into, null, true));
const create = (type, length) =>
  cl.createBuffer(context, cl.MEM_READ_WRITE, length * (type === 'uint' ? 4 : 1));

function withFour(kernel, a, x, y, n) {
  cl.setKernelArg(kernel, 0, 'uint', a);
  cl.setKernelArg(kernel, 1, 'uint*', x);
  cl.setKernelArg(kernel, 2, 'uint*', y);
  cl.setKernelArg(kernel, 3, 'uint', n);
  return kernel;
}

await serve(works, {
  create,
  createUninitialized: create,
  createPinned(bytes) {
    const memory = cl.createBuffer(context, cl.MEM_READ_WRITE | cl.MEM_ALLOC_HOST_PTR, bytes);
    const { buffer } = cl.enqueueMapBuffer(queue, memory, true, cl.MAP_READ | cl.MAP_WRITE, 0, bytes);
    const array = new Uint8Array(buffer);
    // The mapping lasts until the process ends: V8 cannot be given the same address twice.
    return { array, dispose() {} };
  },
  dispose: (buffer) => cl.releaseMemObject(buffer),
  write: (buffer, array) => completion(enqueueWrite(buffer, array, true)),
  read,
  async readFresh(buffer, bytes) {
    const array = new Uint8Array(bytes);
    await read(buffer, array);
    return array;
  },
  finish: () => completion(cl.enqueueMarkerWithWaitList(queue, [], true)),

  add1(a, x, y, n) {
    cl.setKernelArg(add1, 0, 'uint*', y);
    enqueue(add1, n);
  },
  add4: (a, x, y, n) => enqueue(withFour(add4, a, x, y, n), n),
  add20(a, x, y, n) {
    for (let index = 4; index < 20; index++) cl.setKernelArg(add20, index, 'uint', a);
    enqueue(withFour(add20, a, x, y, n), n);
  },
  addThrough(a, scratch, y, n) {
    cl.setKernelArg(addThrough, 0, 'uint', a);
    cl.setKernelArg(addThrough, 1, 'uint*', scratch);
    cl.setKernelArg(addThrough, 2, 'uint*', y);
    enqueue(addThrough, n);
  },
  spin(y, rounds) {
    cl.setKernelArg(spin, 0, 'uint*', y);
    cl.setKernelArg(spin, 1, 'uint', rounds);
    enqueue(spin, 1);
    cl.flush(queue);
  },
  run: (a, x, y, n) => completion(enqueue(withFour(add4, a, x, y, n), n, true)),

  roundTrip(input, x, y, output) {
    enqueueWrite(x, input);
    enqueue(withFour(add4, 1, x, y, input.length), input.length);
    return read(y, output);
  },

  async buildAndRun(text, y) {
    const built = cl.createProgramWithSource(context, text);
    await new Promise((resolve) => cl.buildProgram(built, null, '', resolve));
    const store = cl.createKernel(built, 'store');
    cl.setKernelArg(store, 0, 'uint*', y);
    await completion(enqueue(store, 1, true));
    cl.releaseKernel(store);
    cl.releaseProgram(built);
  },
});
