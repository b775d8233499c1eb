// An out-of-order queue is several in-order ones, its strands. Each command goes to one that will not hold it up.
import type { MemoryObject } from '../memory/memory-object';
import { Completion } from '../runtime/completion';
import type { Engine } from '../runtime/engine';
import { type Due, errorOf, type Failure, Untold } from '../runtime/failure';
import type { Lane, Point } from '../runtime/lane';
import type { CommandQueue } from './command-queue';

/** How many commands of one queue the device can be running at once. */
export const WIDTH = 4;
/** How many separate chains of commands can be waiting for user events. */
const STRAND_LIMIT = 1024;

const backlog = ({ lane }: CommandQueue): number => lane.ticket - lane.done;

/** Spreads the commands of one out-of-order queue over its strands. */
export class Scheduler {
  readonly strands: CommandQueue[] = [];
  /** The newest barrier, which every later command follows. */
  fence: Point | undefined = undefined;
  private readonly engine: Engine;
  private readonly failures: SharedFailures = { strands: [], told: new WeakSet() };

  constructor(
    first: CommandQueue,
    private readonly openStrand: (index: number) => CommandQueue,
  ) {
    this.engine = first.lane.engine;
    this.add(first);
  }

  /** Records given out, over all strands. */
  get ticket(): number {
    return this.strands.reduce((sum, { lane }) => sum + lane.ticket, 0);
  }

  /** Records finished, over all strands. */
  get done(): number {
    return this.strands.reduce((sum, { lane }) => sum + lane.done, 0);
  }

  /** The end of each strand that has unfinished commands or untold failures. */
  get tails(): Point[] {
    return this.strands.flatMap(({ lane }) =>
      lane.done < lane.ticket || !lane.untold.empty ? { lane, ticket: lane.ticket } : [],
    );
  }

  /** The strand for a command that comes after `points`, and that writes to `targets`. */
  pick(points: readonly Point[], targets: readonly MemoryObject[]): CommandQueue {
    const after = this.fence ? [...points, this.fence] : points;
    // A part shares its record of uses with the other parts, which it need not wait for.
    const ordered = targets.filter(
      ({ byteLength, store }) => byteLength > 0 && byteLength === store.root.bytes,
    );
    let strand: CommandQueue | undefined;
    this.engine.poll();
    if (this.engine.pump.block(() => (strand = this.find(after, ordered)) !== undefined)) return strand!;
    throw new RangeError(
      `The queue has ${STRAND_LIMIT} separate chains of commands, its limit, that cannot advance until a user event is completed`,
    );
  }

  /** Resolves when some strand has worked off half of its commands. */
  async progress(signal: AbortSignal | undefined): Promise<void> {
    const gate = this.engine.openLane();
    for (const { lane, ticket } of this.tails) {
      if (ticket > lane.done)
        lane.when(Math.ceil((lane.done + lane.mark()) / 2), { reached: () => gate.close() });
    }
    try {
      await new Completion(gate, 1).promise(undefined, signal);
    } finally {
      gate.close();
    }
  }

  private find(after: readonly Point[], targets: readonly MemoryObject[]): CommandQueue | undefined {
    let best: CommandQueue | undefined;
    for (const strand of this.strands) {
      if (backlog(strand) > 0 && mustFollow(strand, after, targets)) return strand;
      if ((!best || backlog(strand) < backlog(best)) && !this.held(strand.lane, after)) best = strand;
    }
    const { length } = this.strands;
    if (best && (backlog(best) === 0 || length >= WIDTH)) return best;
    return length < STRAND_LIMIT ? this.add(this.openStrand(length)) : undefined;
  }

  /** Whether a lane may be waiting for a user event that a command after `points` does not wait for. */
  private held(lane: Lane, points: readonly Point[]): boolean {
    let held = false;
    for (const [other, ticket] of lane.awaited!) {
      if (lane.done === lane.ticket || ticket <= other.done || (other.closed && other.done === other.ticket))
        lane.awaited!.delete(other);
      else if (other !== lane && other !== this.engine.never)
        held ||= !points.some(
          (point) => point.lane === other && (point.ticket >= ticket || ticket === Infinity),
        );
    }
    return held && this.engine.userEvents.size > 0;
  }

  private add(strand: CommandQueue): CommandQueue {
    strand.lane.awaited = new Map();
    strand.lane.untold = new StrandUntold(this.failures, strand.lane);
    this.strands.push(strand);
    return strand;
  }
}

/** Whether a command has to wait for all that is on a strand, and so loses nothing by joining it. */
function mustFollow(
  { lane, last }: CommandQueue,
  points: readonly Point[],
  targets: readonly MemoryObject[],
): boolean {
  if (points.some((point) => point.lane === lane && point.ticket === lane.ticket)) return true;
  return last?.ticket === lane.ticket && targets.some((target) => target.lastUsedBy(last));
}

/** What the strands of one queue share. The engine holds it, so it must not refer to the queue. */
interface SharedFailures {
  readonly strands: StrandUntold[];
  readonly told: WeakSet<Failure>;
}

/** A strand's failures, which the next promise on any strand of its queue rejects with. */
class StrandUntold extends Untold {
  constructor(
    private readonly shared: SharedFailures,
    private readonly lane: Lane,
  ) {
    super();
    shared.strands.push(this);
  }

  /** Takes in the failures that any strand has passed, and each only once. */
  override claim(ticket: number, own = Infinity): Error | undefined {
    const { strands, told } = this.shared;
    const due: Due[] = [];
    for (const strand of strands) {
      if (strand.empty) continue;
      for (const entry of strand === this
        ? this.take(ticket, own)
        : strand.take(strand.lane.done, Infinity)) {
        if (!told.has(entry.failure)) due.push(entry);
        told.add(entry.failure);
      }
    }
    return errorOf(due);
  }
}
