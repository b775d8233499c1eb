import { inspect } from 'node:util';
import type { Context } from '../context';
import { checkInteger, checkOptions, DESCRIPTION, wrongType } from '../errors/misuse';
import { OpenCLError } from '../errors/opencl-error';
import { type CommandOptions, submitTo } from '../queue/command-queue';
import type { QueueEvent, WaitOptions } from '../queue/event';
import type { Submission } from '../queue/submission';
import type { Handle } from '../runtime/call';
import { checkSignal, type Completion } from '../runtime/completion';
import { STATUS } from '../spec/status';
import type { ElementType, HostArray, HostInput, Layout, Parameter, Value } from '../types';
import { Allocation } from './allocation';
import { DeviceObject } from './device-object';
import { fill } from './fill';
import { transfer } from './transfer';

/** A run of a buffer's elements. */
export interface ElementRange {
  /** The first element; by default 0. */
  readonly offset?: number;
  /** How many elements; by default all from `offset` on. */
  readonly length?: number;
}

/** Options of {@link DeviceBuffer.read}. */
export interface ReadOptions extends ElementRange, CommandOptions, WaitOptions {}

/** Options of {@link DeviceBuffer.write}. */
export interface WriteOptions extends Pick<ElementRange, 'offset'>, CommandOptions, WaitOptions {}

/** Options of {@link DeviceBuffer.copyTo}. */
export interface CopyOptions extends ElementRange, CommandOptions {
  /** Where in the target the first element goes; by default 0. */
  readonly targetOffset?: number;
}

/** Options of {@link DeviceBuffer.fill}. */
export interface FillOptions extends ElementRange, CommandOptions {}

const FILL_KEYS = ['offset', 'length', 'queue', 'waitFor'];
const COPY_KEYS = [...FILL_KEYS, 'targetOffset'];
const READ_SYNC_KEYS = ['into', ...FILL_KEYS];
const READ_KEYS = [...READ_SYNC_KEYS, 'signal'];
const WRITE_KEYS = ['offset', 'queue', 'waitFor', 'signal'];

/**
 * An array of `T` in device memory. Sizes and offsets count elements. Commands that share a buffer run in
 * the order in which they were called, on whatever queues, unless both only read it.
 */
export class DeviceBuffer<T extends ElementType = ElementType> extends DeviceObject {
  /** The element type, such as `'float'`. */
  readonly type: T;
  /** The size in bytes. */
  readonly byteLength: number;
  /** @internal */
  readonly allocation: Allocation;

  /** @internal */
  constructor(
    context: Context,
    /** @internal */
    readonly layout: Layout,
    /** The number of elements. */
    readonly length: number,
    zeroed: boolean,
  ) {
    super(context);
    this.type = layout.type as T;
    this.byteLength = length * layout.size;
    this.allocation = new Allocation(context.pool, this.byteLength, zeroed);
    this.own('DeviceBuffer', this.byteLength, this.allocation.release);
  }

  /** Copies elements to the start of `into`, which must not be used until the promise settles. */
  read<A extends HostInput<T>>(options: ReadOptions & { readonly into: A }): Promise<A>;
  /** Copies elements to a new array, once the commands queued before have finished. */
  read(options?: ReadOptions): Promise<HostArray<T>>;
  read(options: ReadOptions & { readonly into?: unknown } = {}): Promise<unknown> {
    try {
      const [completion, result] = this.startRead('read()', options, READ_KEYS);
      return completion.promise(result, options.signal);
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  /** As {@link read} with `into`, but holds this thread. */
  readSync<A extends HostInput<T>>(options: Omit<ReadOptions, 'signal'> & { readonly into: A }): A;
  /** As {@link read}, but holds this thread. For scripts and workers. */
  readSync(options?: Omit<ReadOptions, 'signal'>): HostArray<T>;
  readSync(options: ReadOptions & { readonly into?: unknown } = {}): unknown {
    const [completion, result] = this.startRead('readSync()', options, READ_SYNC_KEYS);
    completion.wait('readSync()');
    return result;
  }

  /**
   * Copies `data` into the buffer, and may use it until the promise settles. Commands queued afterwards see
   * the new contents, whether or not the promise has been awaited.
   */
  write(data: HostInput<T>, options: WriteOptions = {}): Promise<void> {
    try {
      this.check('write()', options, WRITE_KEYS);
      const host = this.layout.bytes(data, 'The data of write()');
      const [offset] = this.range('write()', {
        offset: options.offset,
        length: host.length / this.layout.size,
      });
      const { signal } = options;
      const request = { allocation: this.allocation, offset, host, toHost: false, abortable: !!signal };
      return transfer(submitTo(this.context, options), request).promise(undefined, signal);
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  /** Queues a copy of elements to `target`, on the device. Two ranges of one buffer must not overlap. */
  copyTo(target: DeviceBuffer<T>, options: CopyOptions = {}): QueueEvent {
    this.check('copyTo()', options, COPY_KEYS);
    const subject = 'The target of copyTo()';
    if (!(target instanceof DeviceBuffer) || target.layout !== this.layout) {
      throw wrongType(subject, this[DESCRIPTION], target);
    }
    target.checkUsable(this.context, subject);
    const [from, bytes] = this.range('copyTo()', options);
    const [to] = target.range('the target of copyTo()', {
      offset: options.targetOffset,
      length: bytes / this.layout.size,
    });
    if (target.allocation === this.allocation && Math.abs(from - to) < bytes) {
      throw new RangeError('The source and target ranges of copyTo() overlap; copy through a second buffer');
    }
    const submission = submitTo(this.context, options);
    if (bytes === 0) return this.nothing(submission);
    const source = this.allocation.acquire(submission, 'read');
    const initialises = target.allocation.canInitialise(submission, bytes);
    const destination = target.allocation.acquire(submission, initialises ? 'overwrite' : 'write');
    submission.call('Copying a buffer', 'clEnqueueCopyBuffer', [source, destination, from, to, bytes], false);
    if (initialises) target.allocation.initialisedBy(submission);
    return submission.event();
  }

  /** Queues the setting of every element in the range to `value`. */
  fill(value: Value<T>, options: FillOptions = {}): QueueEvent {
    this.check('fill()', options, FILL_KEYS);
    const element = new Uint8Array(this.layout.size);
    this.layout.encode(new DataView(element.buffer), 0, value, 'The value of fill()');
    const [offset, bytes] = this.range('fill()', options);
    const submission = submitTo(this.context, options);
    if (bytes === 0) return this.nothing(submission);
    fill(submission, this.allocation, offset, bytes, element);
    return submission.event();
  }

  /** @internal */
  fits(parameter: Parameter): boolean {
    return (
      parameter.kind === 'pointer' && (parameter.layout === this.layout || parameter.accepts(this.layout))
    );
  }

  /** @internal */
  acquire(submission: Submission, writes: boolean): Handle | undefined {
    return this.length === 0 ? undefined : this.allocation.acquire(submission, writes ? 'write' : 'read');
  }

  /** @internal */
  lastUsedBy(submission: Submission): boolean {
    return this.length === 0 || this.allocation.usage.endsWith(submission);
  }

  /** @internal */
  override checkUsable(context: Context, subject: string): void {
    super.checkUsable(context, subject);
    const cause = this.allocation.fault;
    if (!cause) return;
    const status = cause instanceof OpenCLError ? cause.status : STATUS.CL_INVALID_MEM_OBJECT;
    throw new OpenCLError(status, `${subject} could not be given its first contents\n  ${cause.message}`, {
      cause,
    });
  }

  /** @internal */
  protected override drained(): Promise<void> {
    return this.allocation.usage.drained();
  }

  /** @internal */
  get [DESCRIPTION](): string {
    return `a DeviceBuffer<'${this.layout.name}'>`;
  }

  /** @internal */
  [inspect.custom](): string {
    return `DeviceBuffer<'${this.layout.name}'>(${this.length})${this.disposed ? ' (disposed)' : ''}`;
  }

  private startRead(
    caller: string,
    options: ReadOptions & { readonly into?: unknown },
    keys: string[],
  ): [Completion, unknown] {
    this.check(caller, options, keys);
    const { layout, allocation } = this;
    const [offset, bytes] = this.range(caller, options);
    const fresh = options.into === undefined;
    const result = fresh ? layout.wrap(new ArrayBuffer(bytes), 0, bytes / layout.size) : options.into;
    const room = layout.bytes(result, "The option 'into'");
    if (room.length < bytes) {
      const [needs, has] = [bytes / layout.size, room.length / layout.size];
      throw new RangeError(`The option 'into' must have room for ${needs} elements, but has room for ${has}`);
    }
    const host = room.length === bytes ? room : room.subarray(0, bytes);
    const request = { allocation, offset, host, toHost: true, fresh, abortable: !!options.signal };
    return [transfer(submitTo(this.context, options), request), result];
  }

  private check(caller: string, options: WaitOptions & CommandOptions, keys: string[]): void {
    this.checkAlive();
    this.checkUsable(this.context, 'The buffer');
    checkOptions(caller, options, keys);
    checkSignal(options.signal);
  }

  /** The byte offset and byte length of a range that a caller gave. */
  private range(caller: string, range: ElementRange): [number, number] {
    const offset =
      range.offset === undefined ? 0 : checkInteger(`The offset of ${caller}`, range.offset, 0, this.length);
    const length =
      range.length === undefined
        ? this.length - offset
        : checkInteger(`The length of ${caller}`, range.length);
    if (offset + length <= this.length) return [offset * this.layout.size, length * this.layout.size];
    throw new RangeError(
      `${length} elements from offset ${offset} pass the end of the buffer in ${caller}: it has ${this.length}`,
    );
  }

  private nothing(submission: Submission): QueueEvent {
    submission.mark();
    return submission.event();
  }
}
