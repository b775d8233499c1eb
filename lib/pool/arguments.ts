// A chunk's arguments, as plain data that can go to any device.
import { types } from 'node:util';
import type { ElementOf, ElementType, HostArray, Parameter, StructArray, StructType } from 'opencl-ts';
import { checkInteger, DESCRIPTION, unknownName, wrongType } from '../errors/misuse';
import type { DevicePool } from './device-pool';

/** A buffer to make on a device. Without `bytes` it is zero-filled. */
export interface Contents {
  readonly type: ElementType;
  readonly length: number;
  readonly bytes?: DataView;
}

export type Argument =
  | { readonly value: unknown }
  | { readonly replica: number }
  | { readonly contents: Contents; readonly isOutput: boolean };

export type Arguments = Readonly<Record<string, Argument>>;

/** The typed arrays, by the element that each holds. */
const ELEMENTS: Record<string, ElementType> = {
  Int8Array: 'char',
  Uint8Array: 'uchar',
  Uint8ClampedArray: 'uchar',
  Int16Array: 'short',
  Uint16Array: 'ushort',
  Int32Array: 'int',
  Uint32Array: 'uint',
  BigInt64Array: 'long',
  BigUint64Array: 'ulong',
  Float16Array: 'half',
  Float32Array: 'float',
  Float64Array: 'double',
};

export const isStruct = (
  value: unknown,
): value is StructType & { array(from: DataView | number): StructArray } =>
  typeof (value as { array?: unknown } | null)?.array === 'function' && 'fields' in (value as object);

export const isStructArray = (value: unknown): value is StructArray =>
  isStruct((value as StructArray | null)?.type) && 'byteOffset' in (value as object);

export const viewOf = ({ buffer, byteOffset, byteLength }: HostArray): DataView =>
  new DataView(buffer, byteOffset, byteLength);

/** The contents of a host array; `undefined` for anything else. */
export function contentsOf(data: unknown): Contents | undefined {
  const type = types.isTypedArray(data)
    ? ELEMENTS[data[Symbol.toStringTag]]
    : isStructArray(data) && data.type;
  return type ? { type, length: (data as HostArray).length, bytes: viewOf(data as HostArray) } : undefined;
}

/** A buffer that a chunk's kernel writes, and the pool reads back. {@link output} makes one. */
export class Output<T extends ElementType = ElementType> {
  /** The element type. */
  readonly type: T;

  /** @internal */
  constructor(
    /** @internal */
    readonly contents: Contents,
  ) {
    this.type = contents.type as T;
  }
}

/** Stands for a chunk's own buffer of `length` zeros, which is read back after the kernel. */
export function output<const T extends ElementType>(type: T, length: number): Output<T>;
/** Stands for a chunk's own copy of `data`, which is read back after the kernel. `data` itself is not changed. */
export function output<A extends HostArray>(data: A): Output<ElementOf<A>>;
export function output(first: unknown, length?: number): Output {
  if (typeof first === 'string' || isStruct(first))
    return new Output({
      type: first as ElementType,
      length: checkInteger('The length of an output', length),
    });
  const contents = contentsOf(first);
  if (contents) return new Output(contents);
  throw wrongType('The first argument of output()', 'an element type or a typed array', first);
}

/** An input with a copy on every device of a pool, from {@link DevicePool.replicate}. Kernels only read it. */
export class Replica<T extends ElementType = ElementType> implements Disposable {
  private ended = false;

  /** @internal */
  constructor(
    /** The pool whose devices hold it. */
    readonly pool: DevicePool,
    /** @internal */
    readonly id: number,
    /** The element type. */
    readonly type: T,
    /** The number of elements. */
    readonly length: number,
    private readonly release: () => void,
  ) {}

  /** Whether this replica, or its pool, has been disposed. */
  get disposed(): boolean {
    return this.ended || this.pool.disposed;
  }

  /** Frees the copies. A job that still needs them fails. */
  dispose(): void {
    if (!this.disposed) this.release();
    this.ended = true;
  }

  /** Called by `using`; the same as {@link dispose}. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  get [DESCRIPTION](): string {
    return `a ${this.disposed ? 'disposed ' : ''}Replica`;
  }
}

/** Sorts the arguments that a caller gave for a chunk. The launch checks the values themselves. */
export function toArguments(
  pool: DevicePool,
  kernel: string,
  parameters: readonly Parameter[],
  given: unknown,
): Arguments {
  if (typeof given !== 'object' || given === null || Array.isArray(given) || types.isPromise(given))
    throw wrongType("The result of 'args'", "an object with the kernel's arguments by name", given);
  const entries = Object.entries(given).map(([name, value]: [string, unknown]): [string, Argument] => {
    const parameter = parameters.find((each) => each.name === name);
    if (!parameter)
      throw unknownName(
        `Kernel '${kernel}'`,
        'argument',
        name,
        parameters.map((each) => each.name),
      );
    const subject = `Argument '${name}' of kernel '${kernel}'`;
    if (parameter.kind !== 'pointer' || value === null) return [name, { value }];
    if (value instanceof Output) return [name, { contents: value.contents, isOutput: true }];
    if (value instanceof Replica) {
      if (value.disposed || value.pool !== pool)
        throw wrongType(subject, 'a live Replica of this pool', value);
      if (parameter.readOnly) return [name, { replica: value.id }];
      throw new TypeError(
        `${subject} is a Replica, so the kernel must declare it const. For a result, use output().`,
      );
    }
    const contents = contentsOf(value);
    if (contents) return [name, { contents, isOutput: false }];
    throw wrongType(subject, 'a Replica, an output(), a typed array or null', value);
  });
  return Object.fromEntries(entries);
}
