// Rectangles and boxes: of a buffer's elements, a host array's, or an image's pixels.
import { checkInteger, checkOptions, outOfRange, wrongType } from '../errors/misuse';

/** A position or a size as `[x]`, `[x, y]` or `[x, y, z]`. */
export type Coordinates = readonly number[];

/** Where a rectangle lies in a flat array that is seen as rows, and as slices of rows. All counts are elements. */
export interface RectLayout {
  /** The rectangle's first corner; by default zeros. */
  readonly origin?: Coordinates;
  /** From the start of one row to the start of the next; by default the rectangle's width. */
  readonly rowPitch?: number;
  /** From the start of one slice to the next, a multiple of `rowPitch`; by default the rectangle's rows. */
  readonly slicePitch?: number;
}

export type Triple = readonly [number, number, number];

/** A box in flat memory, in bytes. */
export interface Grid {
  readonly offset: number;
  readonly rowPitch: number;
  readonly slicePitch: number;
}

export const LAYOUT_KEYS = ['origin', 'rowPitch', 'slicePitch'];

/** Three coordinates from a caller's list of `dimensions`, or of one to three. The rest are `padding`. */
export function checkCoordinates(
  subject: string,
  value: unknown,
  padding: number,
  dimensions?: number,
): Triple {
  const expected = `an array of ${dimensions ?? '1 to 3'} whole number${dimensions === 1 ? '' : 's'}`;
  if (!Array.isArray(value)) throw wrongType(subject, expected, value);
  if (value.length < (dimensions ?? 1) || value.length > (dimensions ?? 3)) {
    throw outOfRange(subject, expected, value);
  }
  const at = (axis: number): number =>
    axis < value.length ? checkInteger(`${subject}[${axis}]`, value[axis]) : padding;
  return [at(0), at(1), at(2)];
}

export const volume = ([width, rows, slices]: Triple): number => width * rows * slices;

/** The grid of a box whose rows follow each other with no gaps. `shape` has its width in bytes. */
export function packedGrid([width, rows]: Triple, offset = 0): Grid {
  return { offset, rowPitch: width, slicePitch: width * rows };
}

/** The bytes from a box's first to its last. */
export function extentOf({ rowPitch, slicePitch }: Grid, shape: Triple): number {
  const [width, rows, slices] = shape;
  return volume(shape) && (slices - 1) * slicePitch + (rows - 1) * rowPitch + width;
}

/** The byte, row and slice of a box at which its byte number `index` lies. */
export function positionOf([width, rows]: Triple, index: number): Triple {
  const row = Math.floor(index / width);
  return [index % width, row % rows, Math.floor(row / rows)];
}

/** Where a position within a box lies in memory. */
export function offsetOf(grid: Grid, [x, y, z]: Triple): number {
  return grid.offset + x + y * grid.rowPitch + z * grid.slicePitch;
}

/** An offset as the origin that OpenCL takes. */
export function originOf({ rowPitch, slicePitch }: Grid, offset: number): Triple {
  return positionOf([rowPitch, slicePitch / rowPitch, 1], offset);
}

/** The memory that a box must fit, and how to name it. */
export interface Room {
  /** Goes before an option's name in a message, as in `host.`. */
  readonly prefix: string;
  readonly name: string;
  readonly bytes: number;
  readonly elementBytes: number;
}

/** The grid of a box of `size` elements that a caller has laid out, once it is known to fit. */
export function checkGrid(layout: RectLayout, size: Triple, dimensions: number, room: Room): Grid {
  const { prefix, name, bytes, elementBytes } = room;
  const option = (key: string): string => `The option '${prefix}${key}'`;
  if (prefix) checkOptions(`'${prefix.slice(0, -1)}'`, layout, LAYOUT_KEYS);
  const [x, y, z] =
    layout.origin === undefined
      ? [0, 0, 0]
      : checkCoordinates(option('origin'), layout.origin, 0, dimensions);
  const pitch = (key: 'rowPitch' | 'slicePitch', usual: number, least: number): number => {
    const value = checkInteger(option(key), layout[key] ?? usual);
    if (value >= least) return Math.max(value, 1);
    throw new RangeError(`${option(key)} must be at least ${least} to hold the rectangle, but is ${value}`);
  };
  const rowPitch = pitch('rowPitch', size[0] + (dimensions < 2 ? x : 0), x + size[0]);
  const slicePitch = pitch(
    'slicePitch',
    rowPitch * (size[1] + (dimensions < 3 ? y : 0)),
    rowPitch * (y + size[1]),
  );
  if (volume(size) > 0 && slicePitch % rowPitch !== 0) {
    throw outOfRange(option('slicePitch'), `a multiple of the row pitch, ${rowPitch}`, slicePitch);
  }
  const start = offsetOf({ offset: 0, rowPitch, slicePitch }, [x, y, z]);
  const end = start + extentOf({ offset: 0, rowPitch, slicePitch }, size);
  if (volume(size) > 0 && end * elementBytes > bytes) {
    throw new RangeError(`The rectangle needs ${end} elements of ${name}, which has ${bytes / elementBytes}`);
  }
  return {
    offset: start * elementBytes,
    rowPitch: rowPitch * elementBytes,
    slicePitch: slicePitch * elementBytes,
  };
}

/** Whether two boxes of one shape and the same pitches share a byte. */
export function boxesOverlap(a: Grid, b: Grid, [width, rows, slices]: Triple): boolean {
  // A distance is a whole number of steps and a rest that is either ahead or behind.
  const near = (distance: number, step: number, within: number): number[] =>
    [0, 1]
      .map((more) => Math.floor(distance / step) + more)
      .filter((n) => Math.abs(distance - n * step) < within);
  return near(Math.abs(a.offset - b.offset), a.rowPitch, width).some((row) =>
    near(row, a.slicePitch / a.rowPitch, rows).some((slice) => slice < slices),
  );
}
