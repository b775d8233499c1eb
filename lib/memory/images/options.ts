import type { CommandOptions } from '../../queue/command-queue';
import type { ElementType, HostInput } from '../../types';
import type { Coordinates } from '../box';
import type { BoxTransferOptions } from '../box-transfer';
import type { DeviceBuffer } from '../buffer';
import type { BufferOptions } from '../create-buffer';
import type { MapModeOptions } from '../mapping';
import type { ChannelOrder, ChannelScalar, ChannelType, ImageType } from './format';

/** Options of {@link Context.createImage}. The sizes that are given decide the kind of image. */
export interface ImageOptions<C extends ChannelType = ChannelType> extends BufferOptions {
  /** In pixels. */
  readonly width: number;
  /** For a 2D or 3D image. */
  readonly height?: number;
  /** For a 3D image. */
  readonly depth?: number;
  /** For an array of 1D or 2D images. */
  readonly layers?: number;
  /** By default `'rgba'`. */
  readonly order?: ChannelOrder;
  /** How each channel is stored. */
  readonly channelType: C;
  /** The pixels, row by row, which are copied before the call returns; by default zeros. */
  readonly data?: HostInput<ChannelScalar<C>>;
  /** Makes a 1D or 2D image that shares the memory of this buffer. */
  readonly buffer?: DeviceBuffer<ElementType>;
  /** For a 2D image over a buffer: the pixels from the start of one row to the next; by default the width. */
  readonly rowPitch?: number;
}

type Choose<Options, Key extends string, Yes, No> = Options extends { readonly [K in Key]: object | number }
  ? Yes
  : Key extends keyof Options
    ? Yes | No
    : No;

/** The kind of image that these options make. */
export type ImageTypeOf<Options> = Extract<
  Choose<
    Options,
    'height',
    Choose<Options, 'depth', '3d', Choose<Options, 'layers', '2d-array', '2d'>>,
    Choose<Options, 'layers', '1d-array', Choose<Options, 'buffer', '1d-buffer', '1d'>>
  >,
  ImageType
>;

/** A box of an image's pixels. Each list is as long as the image's `size`. */
export interface ImageRegion {
  /** The first corner; by default zeros. */
  readonly origin?: Coordinates;
  /** By default all from `origin` on. */
  readonly size?: Coordinates;
}

/** Options of {@link DeviceImage.read} and {@link DeviceImage.write}. The counts of `host` are pixels. */
export interface ImageTransferOptions extends ImageRegion, BoxTransferOptions {}

/** Options of {@link DeviceImage.fill}. */
export interface ImageFillOptions extends ImageRegion, CommandOptions {}

/** Options of {@link DeviceImage.copyTo} for another image. */
export interface ImageCopyOptions extends ImageRegion, CommandOptions {
  /** Where in the target the first corner goes; by default zeros. */
  readonly targetOrigin?: Coordinates;
}

/** Options of a copy between an image and a buffer, in which the pixels lie with no gaps. */
export interface ImageBufferOptions extends ImageRegion, CommandOptions {
  /** The buffer's first element; by default 0. */
  readonly offset?: number;
}

/** Options of {@link DeviceImage.map}. */
export interface ImageMapOptions extends ImageRegion, MapModeOptions {}
