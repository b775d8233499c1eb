import { Submission } from '../queue/submission';
import { Usage } from '../queue/usage';
import type { Handle } from '../runtime/call';
import type { Point, Watcher } from '../runtime/lane';
import type { Block, MemoryPool } from './pool';

const ZERO_WORD = new Uint32Array(1);
const ZERO_BYTE = new Uint8Array(1);

/** How a command touches memory. `'overwrite'` is a write of every byte that nothing can cancel. */
export type Access = 'read' | 'write' | 'overwrite';

/**
 * The memory of one buffer. It takes a block from the pool at its first use, when the queue is known:
 * so the block is one that this queue need not wait for, and is cleared in this queue's order.
 */
export class Allocation implements Watcher {
  /** Why the memory could not be given its first contents. It may hold another buffer's, so it is never shown. */
  fault: Error | undefined = undefined;
  private block: Block | undefined = undefined;
  readonly usage = new Usage();

  constructor(
    private readonly pool: MemoryPool,
    readonly bytes: number,
    private readonly zeroed: boolean,
  ) {
    pool.reserve(bytes);
  }

  /** Orders `submission` after conflicting uses. After sending an `'overwrite'`, call `initialisedBy`. */
  acquire(submission: Submission, access: Access): Handle {
    const block = this.block ?? this.bind(submission, access === 'overwrite');
    this.usage.add(submission, access !== 'read');
    return block.handle;
  }

  /** Whether a write of `bytes` can stand in for the clearing of memory that no command has used yet. */
  canInitialise(submission: Submission, bytes: number): boolean {
    return this.block === undefined && bytes === this.bytes && submission.certain;
  }

  /** Makes the memory unusable if the command at `point`, which gives it its first contents, fails. */
  initialisedBy({ lane, ticket }: Point): void {
    lane.when(ticket, this);
  }

  failed(error: Error): void {
    this.fault ??= error;
    // A block that has gone back to the pool is revoked too, since commands queued for this buffer still name it.
    this.pool.revoke(this.block!);
  }

  readonly release = (): void => {
    this.pool.unreserve(this.bytes);
    if (this.block) this.pool.give(this.block);
  };

  private bind({ queue, lane }: Submission, overwritten: boolean): Block {
    const block = (this.block = this.pool.take(this.bytes, lane, this.usage));
    if (overwritten || !this.zeroed) return block;
    const clear = new Submission(queue);
    this.usage.add(clear, true);
    const words = Math.ceil(this.bytes / 4) * 4;
    const [pattern, bytes] = words <= block.capacity ? [ZERO_WORD, words] : [ZERO_BYTE, this.bytes];
    clear.call(
      'Clearing a new buffer',
      'clEnqueueFillBuffer',
      [block.handle, pattern, pattern.byteLength, 0, bytes],
      false,
    );
    this.initialisedBy(clear);
    return block;
  }
}
