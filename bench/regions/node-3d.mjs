// @node-3d/opencl. An awaited operation is a non-blocking enqueue with one event callback.
import { cl, completion, context, queue } from '../harness/node-3d.mjs';
import { serve } from '../harness/worker.mjs';
import { region } from './work.mjs';

const CORNER = [0, 0, 0];
const createBuffer = (bytes) => cl.createBuffer(context, cl.MEM_READ_WRITE, bytes);

/** `enqueueWrite` and `enqueueRead` take the same arguments, of which `place` come before the array. */
function direct(memory, enqueueWrite, enqueueRead, place) {
  const awaited = (enqueue) => (array) =>
    completion(enqueue(queue, memory, false, ...place, array, null, true));
  return {
    write: awaited(enqueueWrite),
    read: awaited(enqueueRead),
    dispose: () => cl.releaseMemObject(memory),
  };
}

const ways = {
  image(width, height) {
    const format = { channel_order: cl.RGBA, channel_data_type: cl.UNORM_INT8 };
    const image = cl.createImage(context, cl.MEM_READ_WRITE, format, {
      type: cl.MEM_OBJECT_IMAGE2D,
      width,
      height,
    });
    return direct(image, cl.enqueueWriteImage, cl.enqueueReadImage, [CORNER, [width, height, 1], 0, 0]);
  },
  rectangle(width, height) {
    const row = width * 4;
    const place = [[row, 0, 0], CORNER, [row, height, 1], 2 * row, 0, 0, 0];
    return direct(createBuffer(2 * row * height), cl.enqueueWriteBufferRect, cl.enqueueReadBufferRect, place);
  },
  mapping(width, height) {
    const bytes = width * height * 4;
    const memory = createBuffer(bytes);
    async function map(flags) {
      const { buffer, event } = cl.enqueueMapBuffer(queue, memory, false, flags, 0, bytes, []);
      if (event) await completion(event);
      return new Uint8Array(buffer);
    }
    return {
      async write(data) {
        const array = await map(cl.MAP_WRITE_INVALIDATE_REGION);
        array.set(data);
        await completion(cl.enqueueUnmapMemObject(queue, memory, array, null, true));
      },
      async read(into) {
        const array = await map(cl.MAP_READ);
        into.set(array);
        cl.enqueueUnmapMemObject(queue, memory, array);
      },
      dispose: () => cl.releaseMemObject(memory),
    };
  },
};

await serve({ region }, ways);
