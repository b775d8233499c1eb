import type { FunctionName } from '../spec/functions';
import { type Argument, Call, type Handle } from './call';
import type { Engine } from './engine';
import { countUpTo, Failure, Untold } from './failure';
import { Header, Op, type Record, WATCHED } from './record';

/** Hears about one ticket of a lane. Neither method may throw or wait. */
export interface Watcher {
  /** The lane has passed the ticket, and the driver has let go of the command's memory. Always called. */
  reached?(): void;
  /** The command has failed or been cancelled, with those up to `last`. Called first, before any later command is issued. */
  failed?(error: Error, last: number): void;
}

/** A place in a lane: the command with this ticket, and so everything before it. */
export interface Point {
  readonly lane: Lane;
  readonly ticket: number;
}

/**
 * An ordered stream of records. Each takes the next ticket, and tickets finish in order.
 * A queue is a lane; so is the stream of chunks of a large transfer; and an empty lane that others wait
 * to close is a gate.
 */
export class Lane {
  /** The last ticket given out. */
  ticket = 0;
  /** The last ticket known to have finished. */
  done = 0;
  /** The newest failure. An event keeps this link, and follows it to learn its own fate. */
  history = new Failure(0, -1, NO_ERROR);
  untold = new Untold();
  /** For an owner that sets this: the last ticket of each lane that this one has been told to wait for. */
  awaited: Map<Lane, number> | undefined = undefined;
  closed = false;
  /** For the engine: the last ticket that was tried again for lack of memory. */
  retried = 0;
  /** The last ticket whose end will be reported promptly. */
  private marked = 0;
  /** By ticket, from `nextWatcher` on. */
  private watchers: { ticket: number; watcher: Watcher }[] = [];
  private nextWatcher = 0;
  private followed: WeakMap<Lane, number> | undefined = undefined;

  constructor(
    readonly engine: Engine,
    readonly id: number,
  ) {}

  /** Appends a record. `watched` has its end reported promptly, at the cost of an event. */
  send(record: Record, label: number, watched: boolean): number {
    const ticket = ++this.ticket;
    const { u32 } = record;
    u32[Header.Op] = (u32[Header.Op]! & ~WATCHED) | (watched ? WATCHED : 0);
    u32[Header.Lane] = this.id;
    u32[Header.Label] = label;
    record.f64[Header.Ticket] = ticket;
    if (watched) this.marked = ticket;
    this.engine.send(this, record);
    return ticket;
  }

  /** Appends a watched driver call. */
  call(label: string, name: FunctionName, args: readonly Argument[], result?: Handle): number {
    return this.send(new Call(name, args, result).record, this.engine.label(label), true);
  }

  /** Appends a record that does nothing, and whose end is reported promptly. */
  sendMark(): number {
    return this.send(this.engine.blank(Op.Mark), 0, true);
  }

  /** Makes sure that reaching `ticket` is reported promptly, and returns it. */
  mark(ticket = this.ticket): number {
    if (ticket > this.marked && ticket > this.done) this.sendMark();
    return ticket;
  }

  /** Holds later records until `other` has reached `ticket`; by default, until it has closed. */
  waitFor(other: Lane, ticket = Infinity): number {
    if (ticket !== Infinity) other.mark(ticket);
    this.awaited?.set(other, Math.max(ticket, this.awaited.get(other) ?? 0));
    const record = this.engine.blank(Op.Wait, ticket);
    record.u32[Header.Function] = other.id;
    return this.send(record, 0, true);
  }

  /** Orders later records after a point of another lane. Its untold failures reject this lane's next promise too. */
  follow({ lane: other, ticket }: Point): void {
    if (other === this || (ticket <= other.done && other.untold.empty)) return;
    if (ticket <= ((this.followed ??= new WeakMap()).get(other) ?? 0)) return;
    this.followed.set(other, ticket);
    if (ticket > other.done) this.waitFor(other, ticket);
    const from = this.ticket;
    const { echo } = other.untold;
    other.when(ticket, { reached: () => other.untold.passOn(ticket, echo, this.untold, from) });
  }

  /** Calls `watcher` when the ticket fails or is reached, which may be now. */
  when(ticket: number, watcher: Watcher): void {
    if (ticket <= this.done) return watcher.reached?.();
    const { watchers } = this;
    if (watchers.length === this.nextWatcher || watchers.at(-1)!.ticket <= ticket)
      watchers.push({ ticket, watcher });
    else watchers.splice(this.firstWatcherFrom(ticket + 1), 0, { ticket, watcher });
  }

  /** Records that commands have failed, and tells their watchers. */
  fail(first: number, last: number, error: Error): void {
    const failure = new Failure(first, last, error);
    this.history = this.history.next = failure;
    this.untold.add(first, failure);
    const affected = this.watchers.slice(this.firstWatcherFrom(first), this.firstWatcherFrom(last + 1));
    for (const { watcher } of affected) watcher.failed?.(error, last);
  }

  /** Skips a record, unless the driver has it already. */
  cancel(ticket: number): void {
    this.engine.signal(Op.Cancel, this.id, ticket);
  }

  /** Ends the lane after its records. This is what opens a gate. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.send(this.engine.blank(Op.Close), 0, true);
  }

  /** For the engine: the submit thread has finished everything up to `ticket`. */
  advance(ticket: number): void {
    this.engine.outstanding -= ticket - this.done;
    this.done = ticket;
    const { watchers } = this;
    while (this.nextWatcher < watchers.length && watchers[this.nextWatcher]!.ticket <= ticket) {
      watchers[this.nextWatcher++]!.watcher.reached?.();
    }
    if (!this.untold.empty) this.untold.condense(ticket);
    if (this.nextWatcher * 2 < watchers.length) return;
    watchers.splice(0, this.nextWatcher);
    this.nextWatcher = 0;
  }

  private firstWatcherFrom(ticket: number): number {
    return countUpTo(this.watchers, this.nextWatcher, ticket - 1);
  }
}

const NO_ERROR = new Error();
