import type { Context } from '../context';
import type { Device } from '../devices';
import type { Handle } from '../runtime/call';
import type { Engine } from '../runtime/engine';
import { createInfo, type Info } from '../runtime/info';
import type { Resource } from '../runtime/resource';
import { CL_QUEUE_PROFILING_ENABLE, QUEUE_INFO } from '../spec/queue';

/** The plain `clGetCommandQueueInfo` queries, as properties. Only a queue on the device has a `size`. */
export type QueueInfo = Info<typeof QUEUE_INFO>;

/**
 * An in-order queue of the driver. A driver fixes at creation whether a queue times its commands, so
 * this is a pair of them, each made at its first use.
 */
export class Channel {
  private readonly engine: Engine;
  private readonly context: Handle;
  private readonly handles = new Map<boolean, Handle>();

  constructor(
    context: Context,
    private readonly device: Device,
    /** Gives another library's queue. That has no twin, since commands must stay in order with the library's own. */
    private readonly adopt?: () => Handle,
  ) {
    this.engine = context.engine;
    this.context = context.handle;
  }

  /** Whether another library enqueues here too, so that only the driver knows where the queue ends. */
  get foreign(): boolean {
    return this.adopt !== undefined;
  }

  handle(timed: boolean): Handle {
    const twin = timed && !this.foreign;
    let handle = this.handles.get(twin);
    if (!handle)
      this.handles.set(twin, (handle = this.adopt?.() ?? this.create(twin ? CL_QUEUE_PROFILING_ENABLE : 0)));
    return handle;
  }

  release(): void {
    for (const handle of this.handles.values()) this.engine.drop(handle);
    this.handles.clear();
  }

  private create(flags: number): Handle {
    const { engine, context, device } = this;
    // Every driver has this function, whereas an old loader lacks its successor whatever the driver's version.
    return engine.create('A new queue', 'clCreateCommandQueue', [context, device.id, flags]);
  }
}

/** The `info` of a queue. Its first query waits for the submit thread to have made the queue. */
export function queueInfo(owner: Resource & { context: Context; device: Device }, handle: Handle): QueueInfo {
  const { engine } = owner.context;
  const { control } = engine;
  const made = control.ticket;
  const fetch = (code: number): Uint8Array | number => {
    owner.checkAlive();
    engine.pump.block(() => control.done >= made);
    return engine.query('clGetCommandQueueInfo', [handle, code]);
  };
  return createInfo(QUEUE_INFO, fetch, owner.device.info);
}
