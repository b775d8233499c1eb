import type { Context } from '../context';
import { Device } from '../devices';
import { checkOptions, DESCRIPTION, describe, wrongType } from '../errors/misuse';
import type { Handle } from '../runtime/call';
import { checkSignal, Completion } from '../runtime/completion';
import type { Lane } from '../runtime/lane';
import { Resource } from '../runtime/resource';
import { CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES } from '../spec/queue';
import type { WaitFor } from './dependencies';
import type { QueueEvent, WaitOptions } from './event';
import { Submission } from './submission';

/** Options of {@link Context.createQueue}. */
export interface QueueOptions {
  /** One of the context's devices; by default the first. */
  readonly device?: Device;
  /** Has the device time each command. */
  readonly profiling?: boolean;
}

/** Options of every call that queues a command. */
export interface CommandOptions {
  /** Where the command runs; by default on `context.queue`. */
  readonly queue?: CommandQueue;
  /** Events, from any queue of the context, that must finish first. */
  readonly waitFor?: WaitFor;
}

/** `ready()` resolves when a queue holds no more commands than this, which is enough to keep a device busy. */
const READY_BACKLOG = 2048;

/** Runs commands on one device, in order. Queues run alongside each other, and a blocked one holds up no other. */
export class CommandQueue extends Resource {
  /** The device that runs this queue's commands. */
  readonly device: Device;
  /** Whether the device times each command. */
  readonly profiling: boolean;
  /** @internal */
  readonly handle: Handle;
  /** @internal */
  readonly lane: Lane;

  /** @internal */
  constructor(
    /** The context that this queue belongs to. */
    readonly context: Context,
    options: QueueOptions,
  ) {
    super(context);
    checkOptions('createQueue()', options, ['device', 'profiling']);
    const { device = context.device, profiling = false } = options;
    if (!(device instanceof Device)) throw wrongType("The option 'device'", 'a Device', device);
    if (!context.devices.includes(device))
      throw new TypeError(`The context does not include ${describe(device)}`);
    if (typeof profiling !== 'boolean') throw wrongType("The option 'profiling'", 'true or false', profiling);
    this.device = device;
    this.profiling = profiling;

    const { engine } = context;
    const flags = profiling ? CL_QUEUE_PROFILING_ENABLE : 0;
    engine.pace(engine.control);
    this.handle = device.platform.atLeast(2, 0)
      ? engine.create('A new queue', 'clCreateCommandQueueWithProperties', [
          context.handle,
          device.id,
          [CL_QUEUE_PROPERTIES, flags, 0],
        ])
      : engine.create('A new queue', 'clCreateCommandQueue', [context.handle, device.id, flags]);
    this.lane = engine.openLane();
    this.own('CommandQueue', 0, closer(this.lane, this.handle));
  }

  /**
   * An event for everything queued here so far. With `waitFor`, this queue's later commands also wait for
   * those events: `b.marker({ waitFor: a.marker() })` orders queue `b` after queue `a`.
   */
  marker(options: Pick<CommandOptions, 'waitFor'> = {}): QueueEvent {
    this.checkAlive();
    checkOptions('marker()', options, ['waitFor']);
    const submission = submitTo(this.context, { queue: this, waitFor: options.waitFor });
    submission.mark();
    return submission.event();
  }

  /** Resolves when everything queued so far has finished, and rejects if any of it failed. */
  async finish(options: WaitOptions = {}): Promise<void> {
    return this.reach(this.lane.ticket, 'finish()', options).promise(undefined, options.signal);
  }

  /** As {@link finish}, but holds this thread. For scripts and workers. */
  finishSync(): void {
    this.reach(this.lane.ticket, 'finishSync()', {}).wait('finishSync()');
  }

  /** Resolves when the queue has room. Await it in a loop of launches to keep to the device's pace without blocking. */
  async ready(options: WaitOptions = {}): Promise<void> {
    const { ticket, done } = this.lane;
    const target = ticket - done > READY_BACKLOG ? ticket - READY_BACKLOG / 2 : done;
    return this.reach(target, 'ready()', options).promise(undefined, options.signal);
  }

  /** @internal */
  protected override drained(): Promise<void> {
    return new Completion(this.lane, this.lane.ticket).promise(undefined);
  }

  /** @internal */
  get [DESCRIPTION](): string {
    return 'a CommandQueue';
  }

  private reach(ticket: number, caller: string, options: WaitOptions): Completion {
    this.checkAlive();
    checkOptions(caller, options, ['signal']);
    checkSignal(options.signal);
    return new Completion(this.lane, this.lane.mark(ticket));
  }
}

function closer(lane: Lane, handle: Handle): () => void {
  return () => {
    lane.close();
    lane.engine.drop(handle);
  };
}

/** Starts a submission on the queue that a caller's options name. It sends nothing, so checks may follow. */
export function submitTo(context: Context, { queue = context.queue, waitFor }: CommandOptions): Submission {
  checkQueue(context, queue);
  context.engine.pace(queue.lane);
  return new Submission(queue, waitFor);
}

function checkQueue(context: Context, queue: unknown): void {
  if (!(queue instanceof CommandQueue)) throw wrongType("The option 'queue'", 'a CommandQueue', queue);
  if (queue.context !== context)
    throw new TypeError("The option 'queue' is a CommandQueue of another context");
  queue.checkAlive();
}
