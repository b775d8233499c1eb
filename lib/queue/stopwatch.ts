// Reads the device's timestamps for an operation, and releases each driver event as soon as it has.
import type { Range } from '../program/range';
import { type Argument, Handle, Out } from '../runtime/call';
import type { Engine } from '../runtime/engine';
import { createInfo } from '../runtime/info';
import type { Lane, Point } from '../runtime/lane';
import { Header, type Record } from '../runtime/record';
import type { FunctionName } from '../spec/functions';
import { PROFILING_INFO } from '../spec/queue';
import type { CommandQueue } from './command-queue';

/** When an operation ran, in nanoseconds on its device's clock. One that takes several commands spans them all. */
export interface Timing {
  /** When the driver was given it, which is after the events in its `waitFor` have finished. */
  readonly queued: bigint;
  /** When the driver passed it to the device. */
  readonly submit: bigint;
  /** When the device began it. */
  readonly start: bigint;
  /** When the device ended it. */
  readonly end: bigint;
  /** When the kernels that it enqueued on the device had ended too; otherwise `end`. */
  readonly complete: bigint;
  /** From `start` to `end`. */
  readonly milliseconds: number;
}

/** Hears of each timed operation of a context. */
export interface Listener {
  /** An operation is being queued. */
  started(): void;
  /** It has ended, well or not. */
  ended(stopwatch: Stopwatch): void;
}

const size = (at: number) => (args: readonly Argument[]) => args[at] as number;
const volume = (at: number) => (args: readonly Argument[]) =>
  Array.from(args[at] as ArrayLike<number | bigint>, Number).reduce((a, b) => a * b);
/** A region counts pixels, but the row pitch that follows it is a row's bytes. */
const imageRows = (args: readonly Argument[]): number =>
  (volume(3)(args) / (args[3] as number[])[0]!) * size(4)(args);

/** How many bytes a command moves, from its arguments after the queue. */
const BYTES: { readonly [F in FunctionName]?: (args: readonly Argument[]) => number } = {
  clEnqueueReadBuffer: size(3),
  clEnqueueWriteBuffer: size(3),
  clEnqueueCopyBuffer: size(4),
  clEnqueueFillBuffer: size(4),
  clEnqueueMapBuffer: size(4),
  clEnqueueReadBufferRect: volume(4),
  clEnqueueWriteBufferRect: volume(4),
  clEnqueueCopyBufferRect: volume(4),
  clEnqueueReadImage: imageRows,
  clEnqueueWriteImage: imageRows,
};

const stamp = new Out(new Uint8Array(8));

/** Times one operation, however many commands it takes. */
export class Stopwatch {
  /** Set once the operation has ended, unless a command of it did not run. */
  timing: Timing | undefined = undefined;
  /** The kernel's name, or what the operation does to memory; undefined for a marker. */
  name: string | undefined = undefined;
  range: { global: number[]; local: number[] | undefined } | undefined = undefined;
  bytes = 0;
  /** When the program asked for the operation, as `performance.now()`. */
  readonly calledAt = performance.now();
  private span: Omit<Timing, 'milliseconds'> | undefined = undefined;
  private spoiled = false;
  private commands = 0;
  private pending = 0;

  constructor(
    readonly queue: CommandQueue,
    /** Where the operation ends. It is let go at that end, since an event keeps its stopwatch. */
    private operation: Point | undefined,
    private readonly listeners: readonly Listener[],
  ) {}

  /** Notes what a command of the operation does. */
  describe(label: string, name: FunctionName, args: readonly Argument[]): void {
    this.name = label;
    this.bytes += BYTES[name]?.(args) ?? 0;
  }

  /** Notes that the operation launches a kernel, unless its range was empty. */
  launched(name: string, { global, local }: Range): void {
    this.range = { global: [global].flat(), local: local === undefined ? local : [local].flat() };
    if (!this.range.global.includes(0)) this.name = name;
  }

  /** As `lane.send`, for a command that is to be timed. */
  send(lane: Lane, record: Record, label: number): number {
    const { engine } = lane;
    const event = new Handle();
    record.f64[Header.Event] = event.id;
    const ticket = lane.send(record, label, true);
    // A kernel's record is used again.
    record.f64[Header.Event] = 0;
    if (this.commands++ === 0) for (const listener of this.listeners) listener.started();
    this.pending++;
    lane.when(ticket, {
      reached: () => {
        this.read(engine, event);
        engine.dropNow(event);
        this.pending--;
        this.settle();
      },
    });
    engine.pump.attend();
    return ticket;
  }

  private read(engine: Engine, event: Handle): void {
    const fetch = (code: number): Uint8Array | number =>
      engine.attempt('clGetEventProfilingInfo', [event, code, 8, stamp, null]) || (stamp.view as Uint8Array);
    try {
      const {
        queued,
        submit,
        start,
        end,
        complete = end,
      } = createInfo(PROFILING_INFO, fetch, this.queue.device.info);
      this.span = { queued, submit, start, ...this.span, end, complete: complete > end ? complete : end };
    } catch {
      // A command that was skipped or that failed has no timestamps.
      this.spoiled = true;
    }
  }

  private settle(): void {
    const { operation, span } = this;
    if (!operation || this.pending > 0) return;
    const { lane, ticket } = operation;
    if (ticket > lane.done) return lane.when(ticket, { reached: () => this.settle() });
    this.operation = undefined;
    if (span && !this.spoiled)
      this.timing = Object.freeze({ ...span, milliseconds: Number(span.end - span.start) / 1e6 });
    for (const listener of this.listeners) listener.ended(this);
  }
}
