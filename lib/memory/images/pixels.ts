// A box of an image's pixels, and how it reaches the host.
import type { Submission } from '../../queue/submission';
import { Address, type Handle } from '../../runtime/call';
import { allocateHost, copyHost } from '../../runtime/host-memory';
import { CL_MAP_READ, CL_MAP_WRITE_INVALIDATE_REGION } from '../../spec/memory';
import type { Layout } from '../../types';
import type { Store } from '../allocation';
import {
  checkCoordinates,
  extentOf,
  type Grid,
  offsetOf,
  packedGrid,
  positionOf,
  type Triple,
  volume,
} from '../box';
import { type Box, shapeOf } from '../box-transfer';
import { Mapping, type MapModeOptions, type MapTarget } from '../mapping';
import { BoxRoute, type Command, type Route } from '../route';
import type { DeviceImage } from './image';
import type { ImageRegion } from './options';

/** A region that is known to lie within its image. */
export class Pixels implements Box, MapTarget {
  readonly origin: Triple;
  readonly size: Triple;
  readonly dimensions: number;
  readonly elementBytes: number;
  readonly layout: Layout;
  /** A mapping of any pixels holds the whole image. */
  readonly offset = 0;
  readonly bytes: number;
  /** How the pixels lie in their mapping, once the driver has made it. */
  mapped: Grid;
  private readonly layered: boolean;
  /** How the whole image lies where its memory is the host's own. */
  private readonly whole: Grid;

  /** `size` stands in for that of `region`, for the target of a copy. */
  constructor(image: DeviceImage, region: ImageRegion, originName = 'origin', size?: Triple) {
    const dimensions = (this.dimensions = image.size.length);
    const [width = 1, height = 1, depth = 1] = image.size;
    const [x, y, z] = (this.origin =
      region.origin === undefined
        ? [0, 0, 0]
        : checkCoordinates(`The option '${originName}'`, region.origin, 0, dimensions));
    this.size =
      size ??
      (region.size === undefined
        ? [Math.max(0, width - x), Math.max(0, height - y), Math.max(0, depth - z)]
        : checkCoordinates("The option 'size'", region.size, 1, dimensions));
    if ([width, height, depth].some((limit, axis) => this.origin[axis]! + this.size[axis]! > limit)) {
      const [area, corner] = [
        this.size.slice(0, size ? 3 : dimensions).join(' × '),
        this.origin.slice(0, dimensions).join(', '),
      ];
      throw new RangeError(
        `${area} pixels from [${corner}] pass the edge of the image, which is ${image.size.join(' × ')}`,
      );
    }
    this.layout = image.layout;
    this.elementBytes = image.channels * image.layout.size;
    this.bytes = volume(this.size) && image.byteLength;
    this.mapped = packedGrid(shapeOf(this));
    this.whole = packedGrid([width * this.elementBytes, height, depth]);
    this.layered = image.type === '1d-array';
  }

  route(toHost: boolean, inHost: Grid): Route {
    return new ImageRoute(toHost, this, inHost);
  }

  send(
    submission: Submission,
    memory: Handle,
    flags: number,
    mapping: Handle,
    label = 'Mapping an image',
  ): number {
    const { lane } = submission;
    // The driver writes the two pitches here.
    const answer = new Address(allocateHost(lane.engine, 16), 0);
    const args = [memory, false, flags, this.origin, this.size, answer, new Address(answer.handle, 8)];
    const ticket = submission.call(label, 'clEnqueueMapImage', args, true, mapping);
    countPixels(submission, this);
    const reached = (): void => {
      const pitches = new BigUint64Array(2);
      copyHost(lane.engine, answer, new Uint8Array(pitches.buffer), 0, 16, true);
      lane.engine.dropNow(answer.handle);
      const [row, slice] = [Number(pitches[0]), Number(pitches[1])];
      // The rows of a 1D array are its layers, which OpenCL counts as slices.
      const rowPitch = this.layered ? slice || row : row;
      this.mapped = {
        offset: 0,
        rowPitch,
        slicePitch: this.dimensions === 3 ? slice : rowPitch * this.size[1],
      };
    };
    lane.when(ticket, { reached });
    return ticket;
  }

  place(store: Store): Address | undefined {
    const { root } = store;
    if (store !== root || !root.host) return undefined;
    const [x, y, z] = this.origin;
    this.mapped = this.whole;
    return new Address(root.host, offsetOf(this.whole, [x * this.elementBytes, y, z]));
  }

  extent(): number {
    return extentOf(this.mapped, shapeOf(this));
  }
}

/** Tells a profiler the bytes of an operation, which its one command gives only in pixels. */
export function countPixels({ stopwatch }: Submission, pixels: Pixels): void {
  if (stopwatch) stopwatch.bytes = volume(shapeOf(pixels));
}

class ImageRoute extends BoxRoute {
  constructor(
    toHost: boolean,
    private readonly pixels: Pixels,
    inHost: Grid,
  ) {
    super(toHost, shapeOf(pixels), pixels.elementBytes, inHost);
  }

  override get label(): string {
    return this.toHost ? 'Reading an image' : 'Writing an image';
  }

  protected get mapped(): Grid {
    return this.pixels.mapped;
  }

  override command(memory: Handle, start: number, bytes: number, address: Address): Command {
    const inPixels = ([x, y, z]: Triple): number[] => [x / this.unit, y, z];
    const origin = inPixels(positionOf(this.shape, start)).map((at, axis) => at + this.pixels.origin[axis]!);
    const name = this.toHost ? 'clEnqueueReadImage' : 'clEnqueueWriteImage';
    const piece = this.shapeOf(bytes);
    return [name, [memory, false, origin, inPixels(piece), piece[0], 0, address]];
  }

  override map(submission: Submission, memory: Handle, mapping: Handle): number {
    const flags = this.toHost ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION;
    return this.pixels.send(submission, memory, flags, mapping, this.label);
  }

  protected place(store: Store): Address | undefined {
    return this.pixels.place(store);
  }
}

/** Mapped pixels. The first channel of a pixel is at `array[z * sliceStride + y * rowStride + x * image.channels]`. */
export class ImageMapping<A> extends Mapping<A> {
  /** @internal */
  constructor(
    image: DeviceImage,
    private readonly pixels: Pixels,
    options: MapModeOptions,
  ) {
    super(image, pixels, options);
  }

  /** The array's elements from the start of one row to the next. The driver may leave gaps. */
  get rowStride(): number {
    return this.pixels.mapped.rowPitch / this.pixels.layout.size;
  }

  /** The array's elements from the start of one slice, or layer of a 2D array, to the next. */
  get sliceStride(): number {
    return this.pixels.mapped.slicePitch / this.pixels.layout.size;
  }
}
