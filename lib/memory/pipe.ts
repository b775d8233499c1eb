import type { Context } from '../context';
import { checkInteger, DESCRIPTION } from '../errors/misuse';
import type { Submission } from '../queue/submission';
import type { Handle } from '../runtime/call';
import { createInfo, type Info } from '../runtime/info';
import { CL_MEM_READ_WRITE, PIPE_INFO } from '../spec/memory';
import { type ElementType, type Layout, layoutOf, type Parameter } from '../types';
import { checkedBytes } from './create-buffer';
import { DedicatedAllocation } from './dedicated';
import { MemoryObject } from './memory-object';
import { asking } from './object-info';
import { requireFeature } from './require';

/** Every `clGetPipeInfo` query. */
export type PipeInfo = Info<typeof PIPE_INFO>;

/** A queue of packets that kernels write and read, first in, first out. The host cannot reach them. */
export class Pipe<T extends ElementType = ElementType> extends MemoryObject {
  /** The type of a packet. */
  readonly type: T;
  /** What the driver says of this pipe, beyond {@link info}. */
  readonly pipeInfo: PipeInfo;

  private constructor(
    context: Context,
    private readonly layout: Layout,
    /** How many packets the pipe holds. */
    readonly capacity: number,
    allocation: DedicatedAllocation,
  ) {
    super(context, 'Pipe', allocation, { access: 'read-write', hostAccess: 'none' }, true);
    this.type = layout.type as T;
    this.pipeInfo = createInfo(
      PIPE_INFO,
      asking(context, 'clGetPipeInfo', () => this.handle()),
      context.device.info,
    );
  }

  /** @internal */
  static create<T extends ElementType>(context: Context, type: T, capacity: number): Pipe<T> {
    const { devices, engine, handle, pool } = context;
    const layout = layoutOf(type, 'The packet type');
    checkInteger("A pipe's capacity", capacity, 1, 2 ** 32 - 1);
    requireFeature(devices, 'createPipe()', 'pipes', ({ info }) => info.pipeSupport ?? info.maxPipeArgs);
    const limit = Math.min(...devices.map(({ info }) => info.pipeMaxPacketSize!));
    if (layout.size > limit) {
      throw new RangeError(
        `A ${layout.name} has ${layout.size} bytes, but the device's packets have at most ${limit}`,
      );
    }
    const args = [handle, CL_MEM_READ_WRITE, layout.size, capacity, null];
    const make = (): Handle => engine.create('A new pipe', 'clCreatePipe', args);
    return new Pipe(
      context,
      layout,
      capacity,
      new DedicatedAllocation(pool, checkedBytes(context, layout, capacity), { make }),
    );
  }

  /** @internal A declared signature can leave the packet's type unknown, and then it is `uchar` with no `element`. */
  fits(parameter: Parameter): boolean {
    const { kind, layout, element } = parameter;
    if (kind !== 'pipe' || !parameter.accepts(this.layout)) return false;
    return layout.size === this.layout.size || (element === undefined && layout.name === 'uchar');
  }

  /** @internal Reading a pipe changes it too. */
  override acquire(submission: Submission): Handle | undefined {
    return super.acquire(submission, true);
  }

  /** @internal */
  get subject(): string {
    return 'The pipe';
  }

  /** @internal */
  get [DESCRIPTION](): string {
    return `a Pipe<'${this.layout.name}'>`;
  }
}
