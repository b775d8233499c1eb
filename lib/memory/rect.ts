// Rectangles of a buffer.
import { type CommandOptions, submitTo } from '../queue/command-queue';
import type { QueueEvent } from '../queue/event';
import type { Submission } from '../queue/submission';
import { Address, type Handle } from '../runtime/call';
import { CL_MAP_READ, CL_MAP_WRITE } from '../spec/memory';
import type { Store } from './allocation';
import * as boxes from './box';
import type { Coordinates, Grid, RectLayout, Triple } from './box';
import {
  type Box,
  BOX_TRANSFER_KEYS,
  type BoxTransferOptions,
  readBox,
  shapeOf,
  writeBox,
} from './box-transfer';
import type { DeviceBuffer } from './buffer';
import { copyBetween, endsOf, overlapping } from './copy';
import { BoxRoute, type Command } from './route';

/** A rectangle, or a box, of a buffer's elements. */
export interface Rect extends RectLayout {
  /** `[width, height]` or `[width, height, depth]`. */
  readonly size: Coordinates;
}

/** Options of {@link DeviceBuffer.readRect} and {@link DeviceBuffer.writeRect}. */
export interface RectOptions extends Rect, BoxTransferOptions {}

/** Options of {@link DeviceBuffer.copyRectTo}. */
export interface CopyRectOptions extends Rect, CommandOptions {
  /** Where the rectangle goes in the target. By default its rows go to the start, with no gaps. */
  readonly target?: RectLayout;
}

const RECT_KEYS = ['size', ...boxes.LAYOUT_KEYS];
const WRITE_KEYS = [...RECT_KEYS, ...BOX_TRANSFER_KEYS, 'signal'];
const READ_KEYS = [...WRITE_KEYS, 'into'];
const COPY_KEYS = [...RECT_KEYS, 'target', 'queue', 'waitFor'];

class RectRoute extends BoxRoute {
  protected readonly mapped: Grid;

  constructor(
    toHost: boolean,
    shape: Triple,
    inHost: Grid,
    private readonly grid: Grid,
  ) {
    super(toHost, shape, 1, inHost);
    this.mapped = { ...grid, offset: 0 };
  }

  override command(memory: Handle, start: number, bytes: number, address: Address): Command {
    const { grid } = this;
    const origin = boxes.originOf(grid, boxes.offsetOf(grid, boxes.positionOf(this.shape, start)));
    return [
      this.toHost ? 'clEnqueueReadBufferRect' : 'clEnqueueWriteBufferRect',
      [memory, false, origin, [0, 0, 0], this.shapeOf(bytes), grid.rowPitch, grid.slicePitch, 0, 0, address],
    ];
  }

  override map(submission: Submission, memory: Handle, mapping: Handle): number {
    // The gaps between the rows are mapped too, and must keep their contents.
    const flags = this.toHost ? CL_MAP_READ : CL_MAP_WRITE;
    const args = [memory, false, flags, this.grid.offset, boxes.extentOf(this.grid, this.shape)];
    return submission.call(this.label, 'clEnqueueMapBuffer', args, true, mapping);
  }

  protected place({ root, start }: Store): Address | undefined {
    return root.host && new Address(root.host, start + this.grid.offset);
  }
}

function checkRect({ layout, byteLength }: DeviceBuffer, rect: Rect): Box & { grid: Grid } {
  const size = boxes.checkCoordinates("The option 'size'", rect.size, 1);
  const [dimensions, elementBytes] = [rect.size.length, layout.size];
  const room = { prefix: '', name: 'the buffer', bytes: byteLength, elementBytes };
  const grid = boxes.checkGrid(rect, size, dimensions, room);
  const route: Box['route'] = (toHost, inHost) =>
    new RectRoute(toHost, shapeOf({ size, elementBytes }), inHost, grid);
  return { size, dimensions, elementBytes, layout, grid, route };
}

export async function readRect(buffer: DeviceBuffer, options: RectOptions): Promise<unknown> {
  buffer.check('readRect()', options, READ_KEYS);
  const [completion, result] = readBox(buffer, 'readRect()', checkRect(buffer, options), options);
  return completion.promise(result, options.signal);
}

export async function writeRect(buffer: DeviceBuffer, data: unknown, options: RectOptions): Promise<void> {
  buffer.check('writeRect()', options, WRITE_KEYS);
  return writeBox(buffer, 'writeRect()', checkRect(buffer, options), data, options);
}

export function copyRect(source: DeviceBuffer, target: DeviceBuffer, options: CopyRectOptions): QueueEvent {
  source.check('copyRectTo()', options, COPY_KEYS);
  source.checkTarget('copyRectTo()', target);
  const box = checkRect(source, options);
  const room = {
    prefix: 'target.',
    name: 'the target',
    bytes: target.byteLength,
    elementBytes: box.elementBytes,
  };
  const inTarget = boxes.checkGrid(options.target ?? {}, box.size, box.dimensions, room);
  const [a, b, aStart, bStart] = endsOf(source, target);
  const shape = shapeOf(box);
  const from = { ...box.grid, offset: box.grid.offset + aStart };
  const to = { ...inTarget, offset: inTarget.offset + bStart };
  if (a === b && boxes.volume(shape) > 0) {
    // With one slice, any slice pitch that holds the rows will do.
    if (shape[2] === 1) from.slicePitch = to.slicePitch = Math.max(from.slicePitch, to.slicePitch);
    if (from.rowPitch !== to.rowPitch || from.slicePitch !== to.slicePitch) {
      throw new RangeError(
        'Within one buffer, the source and target of copyRectTo() must have the same pitches',
      );
    }
    if (boxes.boxesOverlap(from, to, shape)) throw overlapping('copyRectTo()');
  }
  const submission = submitTo(source.context, options, [target]);
  return copyBetween(submission, a, b, boxes.volume(shape), (...handles) => {
    const origins = [from, to].map((grid) => boxes.originOf(grid, grid.offset));
    const pitches = [from.rowPitch, from.slicePitch, to.rowPitch, to.slicePitch];
    submission.call(
      'Copying a rectangle',
      'clEnqueueCopyBufferRect',
      [...handles, ...origins, shape, ...pitches],
      false,
    );
  });
}
