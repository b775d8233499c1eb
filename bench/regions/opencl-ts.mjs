// opencl-ts, through its public API and default settings.
import { Context, Device } from 'opencl-ts';
import { chosenDevice, serve } from '../harness/worker.mjs';
import { region } from './work.mjs';

const context = await Context.create(chosenDevice(await Device.list()));

const ways = {
  image(width, height) {
    const image = context.createImage({ width, height, channelType: 'unormInt8' });
    return {
      write: (data) => image.write(data),
      read: (into) => image.read({ into }),
      dispose: () => image.dispose(),
    };
  },
  rectangle(width, height) {
    const buffer = context.createBuffer('uchar4', 2 * width * height);
    const [origin, size, rowPitch] = [[width, 0], [width, height], 2 * width];
    return {
      write: (data) => buffer.writeRect(data, { origin, size, rowPitch }),
      read: (into) => buffer.readRect({ origin, size, rowPitch, into }),
      dispose: () => buffer.dispose(),
    };
  },
  mapping(width, height) {
    const buffer = context.createBuffer('uchar4', width * height);
    return {
      async write(data) {
        const mapping = await buffer.map({ mode: 'overwrite' });
        mapping.array.set(data);
        await mapping.unmap().wait();
      },
      async read(into) {
        const mapping = await buffer.map({ mode: 'read' });
        into.set(mapping.array);
        mapping.dispose();
      },
      dispose: () => buffer.dispose(),
    };
  },
};

await serve({ region }, ways);
context.dispose();
