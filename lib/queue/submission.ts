import { type Argument, Call, type Handle } from '../runtime/call';
import { Completion, type Hooks } from '../runtime/completion';
import type { Lane, Point } from '../runtime/lane';
import type { Record } from '../runtime/record';
import type { FunctionName } from '../spec/functions';
import type { CommandQueue } from './command-queue';
import { Dependencies } from './dependencies';
import { QueueEvent } from './event';

/**
 * One operation on its way into a queue. Check every input first, since nothing may throw once memory has
 * been acquired. Then acquire the memory that it uses, send its records, and end with `event` or `completion`.
 */
export class Submission implements Point {
  readonly lane: Lane;
  /** The last record sent. */
  ticket: number;
  private first = 0;
  private readonly dependencies: Dependencies | undefined;

  constructor(
    readonly queue: CommandQueue,
    waitFor?: unknown,
  ) {
    this.dependencies = waitFor === undefined ? undefined : new Dependencies(queue.context, waitFor);
    this.lane = queue.lane;
    this.ticket = this.lane.ticket;
  }

  /** Whether the operation is sure to run unless the driver fails it. */
  get certain(): boolean {
    return this.dependencies === undefined;
  }

  /** Sends a command. `watched` is for one whose end somebody is about to wait for. */
  send(record: Record, label: number, watched: boolean): number {
    this.begin();
    return (this.ticket = this.lane.send(record, label, watched));
  }

  /** Sends an enqueue function. `args` are those after the queue. */
  call(
    label: string,
    name: FunctionName,
    args: readonly Argument[],
    watched: boolean,
    result?: Handle,
  ): number {
    const { record } = new Call(name, [this.queue.handle, ...args], result);
    return this.send(record, this.lane.engine.label(label), watched);
  }

  /** Sends a record that does nothing, for an operation that has nothing to do or must know when its turn has come. */
  mark(): number {
    this.begin();
    return (this.ticket = this.lane.sendMark());
  }

  /** Holds the queue until `gate` closes. */
  holdUntil(gate: Lane): void {
    this.ticket = this.lane.waitFor(gate);
  }

  /** Ends an operation that returns at once. */
  event(): QueueEvent {
    const event = new QueueEvent(this.queue.context, this.lane, this.ticket);
    this.dependencies?.guard(this.lane, this.first, this.ticket);
    return event;
  }

  /** Ends an operation that is waited for. Its last record must be watched. */
  completion(hooks?: Hooks): Completion {
    const completion = new Completion(this.lane, this.ticket, hooks);
    this.dependencies?.guard(this.lane, this.first, this.ticket);
    return completion;
  }

  /** Skips the records that the driver has not seen. */
  withdraw(): void {
    for (let ticket = this.first; ticket <= this.ticket; ticket++) this.lane.cancel(ticket);
    this.liftWaits();
  }

  /** Stops waiting for `waitFor`, once the operation's records have been made harmless. */
  liftWaits(): void {
    this.dependencies?.release(this.lane);
  }

  private begin(): void {
    if (this.first !== 0) return;
    this.dependencies?.hold(this.lane);
    this.first = this.lane.ticket + 1;
  }
}
