import type { CommandQueue } from '../queue/command-queue';
import { Handle } from '../runtime/call';
import { allocateHost } from '../runtime/host-memory';
import { CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE } from '../spec/memory';
import { Arena } from './arena';

const MiB = 2 ** 20;

/**
 * The host memory through which a context's transfers pass. A driver never sees a user's array, since
 * JavaScript can take an array's bytes away at any time.
 */
export interface Staging {
  /** For transfers that go whole and at once, which a blocked queue may hold for a long time. */
  readonly small: Arena;
  /** The largest such transfer. Past it, a second copy costs more than the round trips of the other ways. */
  readonly smallLimit: number;
  /** For the chunks of large transfers whose turn has come. Undefined where the devices share host memory. */
  readonly chunks: Arena | undefined;
}

/** Whether every device of the queue's context works on the host's own memory, so that mapping a buffer copies nothing. */
function sharesMemory({ context }: CommandQueue): boolean {
  return context.devices.every((device) => device.info.hostUnifiedMemory);
}

/** Host memory that the devices can reach at the full rate of the bus. Its contents are unknown. */
export async function allocatePinned(queue: CommandQueue, bytes: number): Promise<Handle> {
  const { engine, handle: context } = queue.context;
  if (sharesMemory(queue)) return allocateHost(engine, bytes);
  const [buffer, mapping] = [new Handle(), new Handle()];
  await engine.callLater(
    'clCreateBuffer',
    [context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, null],
    buffer,
  );
  try {
    await engine.callLater(
      'clEnqueueMapBuffer',
      [queue.handle, buffer, true, CL_MAP_READ | CL_MAP_WRITE, 0, bytes],
      mapping,
    );
  } finally {
    // The mapping keeps its buffer.
    engine.dropNow(buffer);
  }
  return mapping;
}

export async function createStaging(queue: CommandQueue): Promise<Staging> {
  if (sharesMemory(queue)) {
    return {
      small: new Arena(await allocatePinned(queue, 8 * MiB), 0, 8 * MiB),
      smallLimit: MiB / 4,
      chunks: undefined,
    };
  }
  // Fifths: one for small transfers, and four chunks.
  const fifth = Math.min(8 * MiB, 2 ** Math.floor(Math.log2(queue.context.pool.limits.largestBlock / 5)));
  const memory = await allocatePinned(queue, 5 * fifth);
  return { small: new Arena(memory, 0, fifth), smallLimit: MiB, chunks: new Arena(memory, fifth, 4 * fifth) };
}
