import { setImmediate } from 'node:timers/promises';
import type { Context } from '../context';
import { DESCRIPTION } from '../errors/misuse';
import { Address, type Handle } from '../runtime/call';
import type { Engine } from '../runtime/engine';
import { detach, viewHost } from '../runtime/host-memory';
import { Resource } from '../runtime/resource';
import type { ElementType, HostArray, Layout } from '../types';
import { allocatePinned } from './staging';

/** How much is cleared in one turn of the event loop. */
const CLEAR_BYTES = 2 ** 20;

/** This also keeps each owner alive for as long as its array is. */
const owners = new WeakMap<ArrayBufferLike, PinnedArray>();

/**
 * A typed array in memory that the device reaches directly: `read({ into })` and `write()` of it, or of
 * any view on it, copy nothing on the host and run at the full rate of the bus. Disposing it empties the array.
 */
export class PinnedArray<T extends ElementType = ElementType> extends Resource {
  /** The elements, zero at first. */
  readonly array: HostArray<T>;

  private constructor(
    /** The context whose transfers this array speeds up. To any other it is an ordinary array. */
    readonly context: Context,
    layout: Layout,
    buffer: ArrayBuffer,
    private readonly memory: Handle | undefined,
  ) {
    super(context);
    this.array = layout.wrap(buffer, 0, buffer.byteLength / layout.size) as HostArray<T>;
    owners.set(buffer, this);
    this.own('PinnedArray', buffer.byteLength, releaser(context.engine, new WeakRef(buffer), memory));
  }

  /** @internal */
  static async create<T extends ElementType>(
    context: Context,
    layout: Layout,
    bytes: number,
  ): Promise<PinnedArray<T>> {
    const { engine } = context;
    const memory = bytes > 0 ? await allocatePinned(context.serviceQueue, bytes) : undefined;
    const buffer = memory && viewHost(engine, new Address(memory, 0), bytes);
    for (let start = 0; buffer && start < bytes; start += CLEAR_BYTES) {
      new Uint8Array(buffer, start, Math.min(CLEAR_BYTES, bytes - start)).fill(0);
      await setImmediate();
    }
    context.checkAlive();
    if (buffer) return new PinnedArray(context, layout, buffer, memory);
    // Electron forbids ArrayBuffers over native memory. An ordinary array behaves the same, more slowly.
    if (memory) engine.drop(memory, bytes);
    return new PinnedArray(context, layout, new ArrayBuffer(bytes), undefined);
  }

  /** @internal Where `bytes` lie, if that is in a pinned array of `context`. */
  static addressOf(context: Context, bytes: Uint8Array): Address | undefined {
    const owner = owners.get(bytes.buffer);
    return owner?.context === context && owner.memory
      ? new Address(owner.memory, bytes.byteOffset)
      : undefined;
  }

  /** @internal */
  get [DESCRIPTION](): string {
    return 'a PinnedArray (its elements are in .array)';
  }
}

function releaser(engine: Engine, buffer: WeakRef<ArrayBuffer>, memory: Handle | undefined): () => void {
  return () => {
    const live = buffer.deref();
    if (memory) engine.drop(memory, live?.byteLength);
    if (live) detach(live);
  };
}
