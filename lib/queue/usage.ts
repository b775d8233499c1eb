import type { Lane, Point } from '../runtime/lane';

/**
 * Which commands last used a piece of memory. Commands that share memory run in the order in which they
 * were called, on whatever queues, unless both only read it.
 */
export class Usage {
  private writer: Point | undefined = undefined;
  /** The newest use of any kind. */
  private newest: Point | undefined = undefined;
  /** The newest read since the last write, on each other lane. */
  private readers: Point[] | undefined = undefined;

  /** Orders `point`, a command about to be sent, after the uses that it conflicts with; then records it. */
  add(point: Point, writes: boolean): void {
    const { lane } = point;
    this.order(lane, writes);
    const { newest } = this;
    if (writes) {
      this.writer = point;
      this.readers = undefined;
    } else if (newest && newest.lane !== lane && newest !== this.writer) {
      this.readers = [...(this.readers ?? []), newest].filter((read) => read.lane !== lane && !isDone(read));
    }
    this.newest = point;
  }

  /** Has `lane` wait for the uses that a read or a write conflicts with. */
  order(lane: Lane, writes: boolean): void {
    const { writer, newest } = this;
    if (writer && writer.lane !== lane) lane.follow(writer);
    if (!writes) return;
    if (newest && newest.lane !== lane) lane.follow(newest);
    if (this.readers) for (const read of this.readers) lane.follow(read);
  }

  /** Whether no use after `point` is going to happen. */
  endsWith(point: Point): boolean {
    return this.newest === point;
  }

  /** Resolves when every use so far has ended, well or not. */
  async drained(): Promise<void> {
    for (const use of [this.newest, this.writer, ...(this.readers ?? [])]) {
      if (!use || isDone(use)) continue;
      const { lane, ticket } = use;
      lane.engine.pump.expect();
      await new Promise<void>((reached) => lane.when(lane.mark(ticket), { reached }));
      lane.engine.pump.fulfil();
    }
  }

  /** Whether a command on `lane` could write now without waiting for another lane. */
  freeFor(lane: Lane): boolean {
    const free = (use: Point | undefined): boolean => !use || use.lane === lane || isDone(use);
    return free(this.writer) && free(this.newest) && (this.readers?.every(free) ?? true);
  }
}

const isDone = ({ lane, ticket }: Point): boolean => ticket <= lane.done;
