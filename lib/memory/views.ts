// The memory behind a buffer's views.
import type { Context } from '../context';
import { outOfRange } from '../errors/misuse';
import type { Layout } from '../types';
import { ACCESS_FLAGS, type Rights } from './access';
import type { Store } from './allocation';
import type { DeviceBuffer } from './buffer';
import { subBuffer } from './part';

/** The bytes that a sub-buffer's start is a multiple of. Devices give it in bits. */
const alignedBytes = ({ devices }: Context): number =>
  Math.max(1, ...devices.map(({ info }) => info.memBaseAddrAlign / 8));

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** The fewest elements that make a whole number of the device's alignment. */
export function alignmentOf({ context, layout }: DeviceBuffer): number {
  const bytes = alignedBytes(context);
  return bytes / gcd(bytes, layout.size);
}

/** A new hold on `bytes` of a buffer from the byte `offset`. */
export function partOf(buffer: DeviceBuffer, offset: number, bytes: number, { access }: Rights): Store {
  const { store, context, layout } = buffer;
  if (bytes === store.bytes && access === buffer.access) return store.retain();
  if (bytes > 0 && offset % alignedBytes(context) !== 0) {
    const expected = `a multiple of ${alignmentOf(buffer)} (the buffer's alignment on this device)`;
    throw outOfRange('The offset of subBuffer()', expected, offset / layout.size);
  }
  // Sub-buffers do not nest, so each is made from the whole.
  return subBuffer(store.root, ACCESS_FLAGS[access], store.start + offset, bytes);
}

/** A new hold on all of a buffer, if it is a whole number of elements of `layout`. */
export function reinterpreted({ store }: DeviceBuffer, { name, size }: Layout): Store {
  if (store.bytes % size === 0) return store.retain();
  throw new RangeError(
    `reinterpret() needs whole ${name} elements of ${size} bytes, but the buffer has ${store.bytes} bytes`,
  );
}
