import { type Argument, Call, type Handle } from '../runtime/call';
import { Completion, type Hooks } from '../runtime/completion';
import type { Failure } from '../runtime/failure';
import type { Lane, Point } from '../runtime/lane';
import type { Record } from '../runtime/record';
import type { FunctionName } from '../spec/functions';
import type { CommandQueue } from './command-queue';
import type { Dependencies } from './dependencies';
import { type CommandName, QueueEvent } from './event';
import { Stopwatch } from './stopwatch';

/**
 * One operation on its way into a queue. Check every input first, since nothing may throw once memory has
 * been acquired. Then acquire the memory that it uses, send its records, and end with `event` or `completion`.
 */
export class Submission implements Point {
  readonly lane: Lane;
  /** The last record sent. */
  ticket: number;
  /** Present where the device times the operation. */
  readonly stopwatch: Stopwatch | undefined;
  /** What the operation's event says that it is. */
  command: CommandName = 'clEnqueueNDRangeKernel';
  private first = 0;
  /** The last record before anything that was sent for this operation, such as the clearing of its memory. */
  private readonly before: number;
  /** The driver's queue, which a profiler can change for later operations. */
  readonly target: Handle;
  private readonly history: Failure;

  constructor(
    /** Always in order: for an out-of-order queue, one of its strands. */
    readonly queue: CommandQueue,
    private readonly dependencies?: Dependencies,
  ) {
    this.lane = queue.lane;
    this.before = this.ticket = this.lane.ticket;
    this.history = this.lane.history;
    this.target = queue.target;
    this.stopwatch = queue.timed ? new Stopwatch(queue, this, queue.context.profilers) : undefined;
  }

  /** Whether the operation is sure to run unless the driver fails it. */
  get certain(): boolean {
    return this.dependencies === undefined;
  }

  /** Whether even a mark must go to the driver: to be timed, or to come after another library's commands. */
  get markedByDriver(): boolean {
    return this.stopwatch !== undefined || this.queue.channel.foreign;
  }

  /** Sends a command. `watched` is for one whose end somebody is about to wait for. */
  send(record: Record, label: number, watched: boolean): number {
    this.begin();
    const { lane, stopwatch } = this;
    return (this.ticket = stopwatch
      ? stopwatch.send(lane, record, label)
      : lane.send(record, label, watched));
  }

  /** Sends an enqueue function. `args` are those after the queue. */
  call(
    label: string,
    name: FunctionName,
    args: readonly Argument[],
    watched: boolean,
    result?: Handle,
  ): number {
    return this.send(this.encode(label, name, args, result), this.lane.engine.label(label), watched);
  }

  /** As `call`, for a later part of the operation that goes on the lane of a gate which holds the queue. */
  callOn(gate: Lane, label: string, name: FunctionName, args: readonly Argument[]): number {
    const record = this.encode(label, name, args);
    const id = gate.engine.label(label);
    return this.stopwatch ? this.stopwatch.send(gate, record, id) : gate.send(record, id, true);
  }

  /** Sends a record that does nothing, for an operation that has nothing to do or must know when its turn has come. */
  mark(command: CommandName = 'marker'): number {
    if (this.first === 0) this.command = command;
    if (this.markedByDriver) {
      const { record } = new Call('clEnqueueMarkerWithWaitList', [this.target]);
      return this.send(record, this.lane.engine.label('A marker'), true);
    }
    this.begin();
    return (this.ticket = this.lane.sendMark());
  }

  /** Holds the queue until `gate` closes. */
  holdUntil(gate: Lane): void {
    this.ticket = this.lane.waitFor(gate);
  }

  /** Ends an operation that returns at once. */
  event(): QueueEvent {
    this.end();
    return this.toEvent();
  }

  /** An event for an operation that has been ended in either way. */
  toEvent(): QueueEvent {
    const { queue, lane, ticket, history, command, stopwatch } = this;
    return new QueueEvent(
      queue.context,
      lane,
      ticket,
      history,
      command,
      queue.profiling ? stopwatch : undefined,
    );
  }

  /** Ends an operation that is waited for. Its last record must be watched. */
  completion(hooks?: Hooks): Completion {
    const completion = new Completion(this.lane, this.ticket, hooks, this.before + 1);
    this.end();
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

  private encode(label: string, name: FunctionName, args: readonly Argument[], result?: Handle): Record {
    this.command = name;
    this.stopwatch?.describe(label, name, args);
    return new Call(name, [this.target, ...args], result).record;
  }

  private end(): void {
    this.queue.last = this;
    if (this.first !== 0 && this.first < this.ticket) this.failAsOne();
    this.dependencies?.guard(this.lane, this.first, this.ticket);
  }

  /** Has the failure of any record fail the rest, since events and promises watch only the last. */
  private failAsOne(): void {
    const { lane, first, ticket: end } = this;
    let failing = false;
    const failed = (error: Error, last: number): void => {
      if (failing || last >= end) return;
      failing = true;
      for (let ticket = last + 1; ticket <= end; ticket++) lane.cancel(ticket);
      lane.fail(last + 1, end, error);
    };
    for (let ticket = first; ticket < end; ticket++) lane.when(ticket, { failed });
  }

  private begin(): void {
    if (this.first !== 0) return;
    this.dependencies?.hold(this.lane);
    this.first = this.lane.ticket + 1;
  }
}
