import type { Device } from '../devices';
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

/** Whether every device works on the host's own memory, so that mapping a buffer copies nothing. */
function sharesMemory(devices: readonly Device[]): boolean {
  return devices.every((device) => device.info.hostUnifiedMemory);
}

/** Host memory that the devices can reach at the full rate of the bus. Its contents are unknown. */
export async function allocatePinned(queue: CommandQueue, bytes: number): Promise<Handle> {
  const { engine, devices, handle: context } = queue.context;
  if (sharesMemory(devices)) return allocateHost(engine, bytes);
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

/** How much host memory the staging of a context of these devices takes. */
export function stagingBytes(devices: readonly Device[], largestBlock: number): number {
  return sharesMemory(devices)
    ? 8 * MiB
    : 5 * Math.min(8 * MiB, 2 ** Math.floor(Math.log2(largestBlock / 5)));
}

export async function createStaging(queue: CommandQueue): Promise<Staging> {
  const { devices, pool } = queue.context;
  const bytes = stagingBytes(devices, pool.limits.largestBlock);
  const memory = await allocatePinned(queue, bytes);
  if (sharesMemory(devices))
    return { small: new Arena(memory, 0, bytes), smallLimit: MiB / 4, chunks: undefined };
  // Fifths: one for small transfers, and four chunks.
  const fifth = bytes / 5;
  return { small: new Arena(memory, 0, fifth), smallLimit: MiB, chunks: new Arena(memory, fifth, 4 * fifth) };
}
