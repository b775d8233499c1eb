import { types } from 'node:util';
import { outOfRange, wrongType } from '../errors/misuse';

/** Turns one JavaScript value into the device's bytes and back. Devices are little-endian. */
export interface Codec {
  readonly size: number;
  readonly align: number;
  /** The fields, if this is a struct. */
  readonly members?: readonly Member[];
  /** The items, if this is an array or a vector. */
  readonly items?: { readonly codec: Codec; readonly length: number };
  /** Writes all `size` bytes, padding as zeros, or returns false if `value` does not fit. It allocates nothing. */
  put(view: DataView, at: number, value: unknown): boolean;
  get(view: DataView, at: number): unknown;
  /** Why `put` refuses `value`; undefined if it does not. Kept apart so that `put` builds no text. */
  fault(value: unknown, subject: string): Error | undefined;
}

/** One field of a struct. */
export interface Member {
  readonly name: string;
  readonly offset: number;
  readonly codec: Codec;
}

/** Whether `value` is an array or a typed array. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || types.isTypedArray(value);
}

/** Clears the bytes from `start` up to `end`. */
export function zero(view: DataView, start: number, end: number): void {
  for (let at = start; at < end; at++) view.setUint8(at, 0);
}

/** The codec of a vector or an array: `length` items in a row, padded to `size`. */
export function listCodec(name: string, item: Codec, length: number, size: number, align: number): Codec {
  const step = item.size;
  return {
    size,
    align,
    items: { codec: item, length },
    put(view, at, value) {
      if (!isList(value) || value.length !== length) return false;
      for (let i = 0; i < length; i++) if (!item.put(view, at + i * step, value[i])) return false;
      zero(view, at + length * step, at + size);
      return true;
    },
    get: (view, at) => Array.from({ length }, (_, i) => item.get(view, at + i * step)),
    fault(value, subject) {
      const expected = `an array of ${length} values (${name})`;
      if (!isList(value)) return wrongType(subject, expected, value);
      if (value.length !== length) return outOfRange(subject, expected, value);
      for (let i = 0; i < length; i++) {
        const fault = item.fault(value[i], `${subject}[${i}]`);
        if (fault) return fault;
      }
      return undefined;
    },
  };
}
