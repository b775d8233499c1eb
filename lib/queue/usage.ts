import type { Lane, Point } from '../runtime/lane';

/** A use of the bytes from `start` up to `end`. */
interface PartialUse {
  readonly point: Point;
  readonly writes: boolean;
  readonly start: number;
  readonly end: number;
}

/** How many unfinished partial uses of one lane are told apart. Older ones are merged, which only adds waits. */
const PARTS_PER_LANE = 32;

/**
 * Which commands last used a piece of memory. Commands that share memory run in the order in which they
 * were called, on whatever queues, unless both only read it.
 */
export class Usage {
  private writer: Point | undefined = undefined;
  /** The newest use of the whole. */
  private newest: Point | undefined = undefined;
  /** The newest read since the last write, on each other lane. */
  private readers: Point[] | undefined = undefined;
  /** The uses of parts since the last write of the whole, oldest first. */
  private parts: PartialUse[] | undefined = undefined;

  /** Orders `point`, a command about to be sent, after the uses that it conflicts with; then records it. */
  add(point: Point, writes: boolean): void {
    const { lane } = point;
    this.order(lane, writes, 0, Infinity);
    const { newest } = this;
    if (writes) {
      this.writer = point;
      this.readers = this.parts = undefined;
    } else if (newest && newest.lane !== lane && newest !== this.writer) {
      this.readers = [...(this.readers ?? []), newest].filter((read) => read.lane !== lane && !isDone(read));
    }
    this.newest = point;
  }

  /** As `add`, for a command that touches only the bytes from `start` up to `end`. */
  addPart(point: Point, writes: boolean, start: number, end: number): void {
    const { lane } = point;
    this.order(lane, writes, start, end);
    const superseded = (use: PartialUse): boolean =>
      use.point.lane === lane && start <= use.start && use.end <= end && (writes || !use.writes);
    // A command that names two parts has no ticket yet, so it would look settled.
    const parts = (this.parts ?? []).filter(
      (use) => !superseded(use) && (use.point === point || !isSettled(use.point)),
    );
    parts.push({ point, writes, start, end });
    this.parts = parts.length > PARTS_PER_LANE ? merged(parts, lane) : parts;
  }

  /** Whether no use after `point` is going to happen. */
  endsWith(point: Point): boolean {
    if (!this.parts) return this.newest === point;
    const last = this.parts.at(-1)!.point;
    // The order of a read of the whole and a use of a part is known only on one lane.
    const before = (use: Point | undefined): boolean =>
      !use || use === this.writer || (use.lane === point.lane && use.ticket <= point.ticket);
    return last === point && before(this.newest);
  }

  /** Resolves when every use so far has ended, well or not. */
  async drained(): Promise<void> {
    for (const use of this.uses()) {
      if (!use || isDone(use)) continue;
      const { lane, ticket } = use;
      lane.engine.pump.expect();
      await new Promise<void>((reached) => lane.when(lane.mark(ticket), { reached }));
      lane.engine.pump.fulfil();
    }
  }

  /** The uses that have not ended, as bare points: a submission would keep its context from being collected. */
  unfinished(): Point[] {
    const points: Point[] = [];
    for (const use of this.uses())
      if (use && !isDone(use)) points.push({ lane: use.lane, ticket: use.ticket });
    return points;
  }

  /** Whether a command on `lane` could write now without waiting for another lane. */
  freeFor(lane: Lane): boolean {
    const free = (use: Point | undefined): boolean => !use || isBehind(use, lane);
    return this.readers || this.parts ? this.uses().every(free) : free(this.writer) && free(this.newest);
  }

  /** Has `lane` wait for the uses that a read or a write of these bytes conflicts with. */
  private order(lane: Lane, writes: boolean, start: number, end: number): void {
    const { writer, newest, parts } = this;
    if (writer && writer.lane !== lane) lane.follow(writer);
    if (parts) {
      for (const use of parts) {
        if ((writes || use.writes) && use.start < end && start < use.end) lane.follow(use.point);
      }
    }
    if (!writes) return;
    if (newest && newest.lane !== lane) lane.follow(newest);
    if (this.readers) for (const read of this.readers) lane.follow(read);
  }

  private uses(): (Point | undefined)[] {
    const parts = this.parts?.map(({ point }) => point) ?? [];
    return [this.newest, this.writer, ...(this.readers ?? []), ...parts];
  }
}

const isDone = ({ lane, ticket }: Point): boolean => ticket <= lane.done;

/** Whether a command on `lane` comes after a use without waiting for another lane. */
export const isBehind = (use: Point, lane: Lane): boolean => use.lane === lane || isDone(use);

/** Whether a use has ended and left no failure to pass on. */
const isSettled = (point: Point): boolean => isDone(point) && point.lane.untold.empty;

/** Makes one use of the two oldest of `lane`, if it has too many. */
function merged(parts: PartialUse[], lane: Lane): PartialUse[] {
  const own = parts.filter(({ point }) => point.lane === lane);
  if (own.length <= PARTS_PER_LANE) return parts;
  const [first, second] = own as [PartialUse, PartialUse];
  const both = {
    point: second.point,
    writes: first.writes || second.writes,
    start: Math.min(first.start, second.start),
    end: Math.max(first.end, second.end),
  };
  return parts.filter((use) => use !== first).map((use) => (use === second ? both : use));
}
