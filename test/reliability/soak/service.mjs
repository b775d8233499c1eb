// An HTTP service on loopback that computes on the device. POST /?factor=F&way=W takes uints and gives x * F + index.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const SOURCE = `kernel void mix_in(global const uint *x, global uint *y, uint factor, uint length) {
  uint i = get_global_id(0);
  if (i < length) y[i] = x[i] * factor + i;
}`;
const GROUP = 32;

/** The ways in which a request is served: on the shared queue or its own, by transfers or by a mapping. */
const WAYS = {
  async shared({ x, y, launch, data, signal }) {
    await x.write(data, { signal });
    launch.launch();
    return y.read({ signal });
  },
  async own({ context, x, y, launch, data, signal }) {
    const queue = context.createQueue();
    try {
      const steps = [
        x.write(data, { queue, signal }),
        launch.run({ queue, signal }),
        y.read({ queue, signal }),
      ];
      return (await Promise.all(steps))[2];
    } finally {
      queue.dispose();
    }
  },
  async mapped({ x, y, launch, data, signal }) {
    await x.write(data, { signal });
    await launch.run({ signal });
    const mapping = await y.map({ mode: 'read', signal });
    const result = mapping.array.slice();
    mapping.dispose();
    return result;
  },
};

export const WAY_NAMES = Object.keys(WAYS);

/** Resolves to the listening server. `tally` counts the requests that were aborted on the device, and that failed. */
export async function serve(context, tally) {
  const kernel = (await context.build(SOURCE)).kernels.mix_in;

  async function compute(data, factor, way, signal) {
    const { length } = data;
    const [x, y] = [context.createBuffer('uint', length), context.createBuffer('uint', length)];
    const args = { x, y, factor, length };
    const range = { global: Math.ceil(length / GROUP) * GROUP, local: GROUP };
    const launch = {
      launch: () => kernel.launch(args, range),
      run: (options) => kernel.run(args, { ...range, ...options }),
    };
    try {
      return await WAYS[way]({ context, x, y, launch, data, signal });
    } finally {
      x.dispose();
      y.dispose();
    }
  }

  const server = createServer(async (request, response) => {
    const controller = new AbortController();
    response.on('close', () => controller.abort());
    const body = await buffer(request).catch(() => {});
    if (!body) return;
    const query = new URLSearchParams(request.url.slice(1));
    try {
      const data = new Uint32Array(new Uint8Array(body).buffer);
      const result = await compute(data, Number(query.get('factor')), query.get('way'), controller.signal);
      response.end(new Uint8Array(result.buffer));
    } catch (error) {
      if (error === controller.signal.reason) return void tally.aborted++;
      tally.failed++;
      console.error(error);
      response.writeHead(500).end();
    }
  });
  // A connection that the server closes as a client reuses it would look like a failure.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
