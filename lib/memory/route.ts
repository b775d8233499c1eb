// Where the bytes of a transfer lie. They are numbered in order, as they are packed in staging.
import type { Submission } from '../queue/submission';
import { Address, type Argument, type Handle } from '../runtime/call';
import type { Driver } from '../runtime/driver';
import { copyHost, copyRows } from '../runtime/host-memory';
import type { FunctionName } from '../spec/functions';
import { CL_MAP_READ, CL_MAP_WRITE_INVALIDATE_REGION } from '../spec/memory';
import type { Store } from './allocation';
import { extentOf, type Grid, offsetOf, packedGrid, positionOf, type Triple, volume } from './box';

/** An enqueue function, and its arguments after the queue. */
export type Command = [name: FunctionName, args: Argument[]];

/** A run of a buffer's bytes. Its subclasses are boxes, on the device or on the host too. */
export class Route {
  constructor(
    readonly toHost: boolean,
    protected readonly offset: number,
    readonly bytes: number,
  ) {}

  /** Names the transfer in a failure. */
  get label(): string {
    return this.toHost ? 'Reading a buffer' : 'Writing a buffer';
  }

  /** The command that carries a run of bytes in this direction. */
  get plainCommand(): FunctionName {
    return this.toHost ? 'clEnqueueReadBuffer' : 'clEnqueueWriteBuffer';
  }

  /** Whether the host array holds the bytes in order and with no gaps, so that a device can use it as it is. */
  get packed(): boolean {
    return true;
  }

  /** Where the first byte lies in the host's own memory, if it does. For `copy`, byte n is n further on. */
  inPlace({ root, start }: Store): Address | undefined {
    return root.host && new Address(root.host, start + this.offset);
  }

  /** How many bytes from `start`, and at most `most`, one command can carry. */
  piece(_start: number, most: number): number {
    return most;
  }

  /** The command that carries a piece between `memory` and packed bytes at `address`. */
  command(memory: Handle, start: number, bytes: number, address: Address): Command {
    return [this.plainCommand, [memory, false, this.offset + start, bytes, address]];
  }

  /** As `copyHost`, between the host array and packed bytes. `address` is that of the byte `start`. */
  copy(
    driver: Driver,
    address: Address,
    host: Uint8Array,
    start: number,
    bytes: number,
    micros?: number,
  ): number {
    return copyHost(driver, address, host, start, bytes, this.toHost, micros);
  }

  /** Sends the command that maps all the bytes for the transfer, and returns its ticket. */
  map(submission: Submission, memory: Handle, mapping: Handle): number {
    const flags = this.toHost ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION;
    const args = [memory, false, flags, this.offset, this.bytes];
    return submission.call(this.label, 'clEnqueueMapBuffer', args, true, mapping);
  }

  /** As `copy`, between the host array and the mapping, from `start` on. */
  copyMapped(driver: Driver, mapping: Handle, host: Uint8Array, start: number, micros: number): number {
    return this.copy(driver, new Address(mapping, start), host, start, this.bytes - start, micros);
  }
}

/** One call copies no more rows than this, so that a box of very short rows cannot hold the event loop. */
const ROWS_AT_ONCE = 2 ** 15;

/** A box. `shape` has its width in bytes, of which `unit` make one element. */
export abstract class BoxRoute extends Route {
  /** How the box lies in its mapping, once that has been made, or in place. */
  protected abstract readonly mapped: Grid;
  /** What `inPlace` gave. */
  private placed: Address | undefined = undefined;

  constructor(
    toHost: boolean,
    protected readonly shape: Triple,
    protected readonly unit: number,
    /** How the box lies in the host array, which starts at its first byte. */
    private readonly inHost: Grid,
  ) {
    super(toHost, 0, volume(shape));
  }

  override get packed(): boolean {
    return this.isPacked(this.inHost);
  }

  override inPlace(store: Store): Address | undefined {
    return (this.placed = this.place(store));
  }

  /** A piece is a part of a row, some rows of a slice, or some slices. */
  override piece(start: number, most: number): number {
    const [width, rows] = this.shape;
    const [x, y] = positionOf(this.shape, start);
    const whole = (step: number): number => most - (most % step);
    if (x > 0 || most < width) return Math.min(width - x, whole(this.unit));
    if (y > 0 || most < width * rows) return Math.min((rows - y) * width, whole(width));
    return whole(width * rows);
  }

  override copy(
    driver: Driver,
    address: Address,
    host: Uint8Array,
    start: number,
    bytes: number,
    micros?: number,
  ): number {
    const { placed, shape } = this;
    if (address.handle !== placed?.handle)
      return this.copyGrid(driver, address, packedGrid(shape), host, start, bytes, micros);
    const at = new Address(placed.handle, placed.offset + offsetOf(this.mapped, positionOf(shape, start)));
    return this.copyGrid(driver, at, this.mapped, host, start, bytes, micros);
  }

  override copyMapped(
    driver: Driver,
    mapping: Handle,
    host: Uint8Array,
    start: number,
    micros: number,
  ): number {
    const address = new Address(mapping, offsetOf(this.mapped, positionOf(this.shape, start)));
    return this.copyGrid(driver, address, this.mapped, host, start, this.bytes - start, micros);
  }

  /** Where the box starts in the host's own memory, if it lies there. */
  protected abstract place(store: Store): Address | undefined;

  /** The shape of a piece of this many bytes. */
  protected shapeOf(bytes: number): Triple {
    const [width, rows] = this.shape;
    if (bytes <= width) return [bytes, 1, 1];
    return bytes <= width * rows ? [width, bytes / width, 1] : [width, rows, bytes / (width * rows)];
  }

  protected isPacked(grid: Grid): boolean {
    return extentOf(grid, this.shape) === this.bytes;
  }

  private copyGrid(
    driver: Driver,
    address: Address,
    grid: Grid,
    host: Uint8Array,
    start: number,
    bytes: number,
    micros?: number,
  ): number {
    if (this.packed && this.isPacked(grid)) return super.copy(driver, address, host, start, bytes, micros);
    const { inHost } = this;
    const [width, rows] = this.shape;
    const pitches = Float64Array.of(
      width,
      rows,
      grid.rowPitch,
      grid.slicePitch,
      inHost.rowPitch,
      inHost.slicePitch,
    );
    const some = micros === undefined ? bytes : Math.min(bytes, width * ROWS_AT_ONCE);
    return copyRows(driver, address, host, start, some, this.toHost, pitches, micros);
  }
}
