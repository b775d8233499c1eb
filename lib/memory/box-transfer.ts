// What the reads and writes of rectangles and of images share: the host array's side.
import { type CommandOptions, submitTo } from '../queue/command-queue';
import type { WaitOptions } from '../queue/event';
import type { Completion } from '../runtime/completion';
import type { Layout } from '../types';
import { checkGrid, extentOf, type Grid, packedGrid, type RectLayout, type Triple, volume } from './box';
import type { MemoryObject } from './memory-object';
import type { Route } from './route';
import { resultMemory, transfer } from './transfer';

/** Options of every transfer of a rectangle or of pixels. */
export interface BoxTransferOptions extends CommandOptions, WaitOptions {
  /** Where the rectangle lies in a larger host array. By default the array holds its rows with no gaps. */
  readonly host?: RectLayout;
}

export const BOX_TRANSFER_KEYS = ['host', 'queue', 'waitFor'];

/** A box of a memory object that has been checked. */
export interface Box {
  /** In elements or pixels. */
  readonly size: Triple;
  readonly dimensions: number;
  readonly elementBytes: number;
  /** That of the host array. */
  readonly layout: Layout;
  route(toHost: boolean, inHost: Grid): Route;
}

/** The size of a box with its width in bytes. */
export const shapeOf = ({ size, elementBytes }: Pick<Box, 'size' | 'elementBytes'>): Triple => [
  size[0] * elementBytes,
  size[1],
  size[2],
];

/** The route to or from a caller's array, and the array's bytes from the box's first to its last. */
export function routeTo(
  box: Box,
  toHost: boolean,
  array: unknown,
  name: string,
  where?: RectLayout,
): [Route, Uint8Array] {
  const { size, dimensions, elementBytes } = box;
  const bytes = box.layout.bytes(array, `The ${name}`);
  const room = { prefix: 'host.', name: `the ${name}`, bytes: bytes.length, elementBytes };
  const shape = shapeOf(box);
  // Data that is too long mostly has rows of another length, and would be sheared.
  if (where === undefined && (toHost ? bytes.length < volume(shape) : bytes.length !== volume(shape))) {
    const [needs, has] = [volume(shape) / box.layout.size, bytes.length / box.layout.size];
    const area = size.slice(0, dimensions).join(' × ');
    throw new RangeError(
      `The ${name} must hold ${needs} ${box.layout.name} elements for ${area}, but holds ${has}`,
    );
  }
  const grid = where === undefined ? packedGrid(shape) : checkGrid(where, size, dimensions, room);
  return [box.route(toHost, grid), bytes.subarray(grid.offset, grid.offset + extentOf(grid, shape))];
}

/** Queues a read of a box. Returns its end, and the array that it fills. */
export function readBox(
  object: MemoryObject,
  caller: string,
  box: Box,
  options: BoxTransferOptions & { readonly into?: unknown },
): [Completion, unknown] {
  object.checkHost(caller, true, false);
  const fresh = options.into === undefined;
  if (fresh && options.host !== undefined) throw new TypeError(`The option 'host' of ${caller} needs 'into'`);
  const bytes = volume(shapeOf(box));
  const result = fresh ? box.layout.wrap(resultMemory(bytes), 0, bytes / box.layout.size) : options.into;
  const [route, host] = routeTo(box, true, result, "option 'into'", options.host);
  const request = { store: object.store, route, host, fresh, abortable: !!options.signal };
  return [transfer(submitTo(object.context, options), request), result];
}

/** Queues a write of a box. */
export function writeBox(
  object: MemoryObject,
  caller: string,
  box: Box,
  data: unknown,
  options: BoxTransferOptions,
): Promise<void> {
  object.checkHost(caller, false, true);
  const [route, host] = routeTo(box, false, data, `data of ${caller}`, options.host);
  const request = { store: object.store, route, host, abortable: !!options.signal };
  return transfer(submitTo(object.context, options, [object]), request).promise(undefined, options.signal);
}
