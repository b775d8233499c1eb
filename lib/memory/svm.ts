import type { Context } from '../context';
import { checkInteger, DESCRIPTION } from '../errors/misuse';
import type { Submission } from '../queue/submission';
import { Address, type Handle } from '../runtime/call';
import type { ElementType, HostArray, Layout, Parameter } from '../types';
import { ALL_RIGHTS } from './access';
import type { Store } from './allocation';
import { DeviceBuffer } from './buffer';
import { DeviceObject } from './device-object';

/** This keeps each buffer alive for as long as its array is. */
const owners = new WeakMap<ArrayBuffer, DeviceBuffer>();

/**
 * A buffer in shared virtual memory. Its elements have the same addresses on the host and on every device, so
 * it can hold pointers: to itself, or to others that a launch lists in `reaches`.
 */
export class SvmBuffer<T extends ElementType = ElementType> extends DeviceBuffer<T> {
  private elements: HostArray<T> | undefined = undefined;

  /** @internal */
  constructor(
    context: Context,
    layout: Layout,
    store: Store,
    private readonly memory: Handle,
    /** Whether the host can use {@link array} with no mapping. */
    readonly fineGrain: boolean,
  ) {
    super(context, layout, store, ALL_RIGHTS, true);
  }

  /**
   * The elements of a fine-grained buffer. Kernels see what the host wrote before their launch, and the host sees
   * what they wrote once they have finished. It is emptied when the buffer and its views have been disposed.
   */
  get array(): HostArray<T> {
    this.checkAlive();
    if (this.elements) return this.elements;
    const why = this.fineGrain
      ? 'this runtime forbids ArrayBuffers over native memory'
      : 'it was made without fineGrain: true';
    throw new TypeError(`The SvmBuffer has no array, because ${why}; use map(), read() or write()`);
  }

  /** The address of the first element, as a kernel's `global` pointer holds it. */
  get address(): bigint {
    this.checkAlive();
    return this.context.engine.pointer(this.memory);
  }

  /** A pointer to one element, or to the end. */
  at(index: number): SvmPointer<T> {
    this.checkAlive();
    return new SvmPointer(this, checkInteger('The index of at()', index, 0, this.length));
  }

  /** @internal Makes `view`, which is over this buffer's memory, its array. */
  expose(view: ArrayBuffer): this {
    this.elements = this.layout.wrap(view, 0, this.length) as HostArray<T>;
    owners.set(view, this);
    return this;
  }

  /** @internal */
  override get svm(): Address {
    return new Address(this.memory, 0);
  }

  /** @internal */
  override get [DESCRIPTION](): string {
    return `an SvmBuffer<'${this.layout.name}'>`;
  }
}

/** A place in an {@link SvmBuffer}: an argument for a pointer parameter. It needs no disposing. */
export class SvmPointer<T extends ElementType = ElementType> extends DeviceObject {
  /** @internal */
  constructor(
    /** The buffer that this points into. A launch uses all of it. */
    readonly buffer: SvmBuffer<T>,
    /** The element that this points at. */
    readonly index: number,
  ) {
    super(buffer.context, buffer);
  }

  /** The element's address, to store in a `ulong` that a kernel takes for a pointer. */
  get address(): bigint {
    return this.buffer.address + BigInt(this.svm.offset);
  }

  /** @internal */
  override get svm(): Address {
    return new Address(this.buffer.svm.handle, this.index * this.buffer.layout.size);
  }

  /** @internal */
  fits(parameter: Parameter, subject: string): boolean {
    if (!this.buffer.fits(parameter, subject)) return false;
    const { name, align } = parameter.layout;
    if (this.svm.offset % align === 0) return true;
    throw new RangeError(
      `${subject} must lie a multiple of ${align} bytes into its buffer, as a ${name} does, but lies ${this.svm.offset}`,
    );
  }

  /** @internal */
  override checkUsable(context: Context, subject: string): void {
    this.buffer.checkUsable(context, subject);
  }

  /** @internal */
  acquire(submission: Submission, writes: boolean): Handle | undefined {
    return this.buffer.acquire(submission, writes);
  }

  /** @internal */
  lastUsedBy(submission: Submission): boolean {
    return this.buffer.lastUsedBy(submission);
  }

  /** @internal */
  get [DESCRIPTION](): string {
    return `an SvmPointer<'${this.buffer.layout.name}'>`;
  }
}
