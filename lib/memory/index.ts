export type { AccessOptions, HostAccess, MemoryAccess } from './access';
export type { Coordinates, RectLayout } from './box';
export type { BoxTransferOptions } from './box-transfer';
export { DeviceBuffer } from './buffer';
export type * from './buffer-options';
export type { BufferOptions } from './create-buffer';
export type { SvmOptions } from './create-svm';
export type {
  ChannelOrder,
  ChannelScalar,
  ChannelType,
  ImageFormat,
  ImageFormatOptions,
  ImageType,
} from './images/format';
export { DeviceImage, type ImageInfo } from './images/image';
export type * from './images/options';
export { ImageMapping } from './images/pixels';
export { Sampler, type SamplerInfo, type SamplerOptions } from './images/sampler';
export { type MapMode, type MapModeOptions, Mapping } from './mapping';
export { type MemoryInfo, MemoryObject, type MigrateOptions } from './memory-object';
export { PinnedArray } from './pinned-array';
export { Pipe, type PipeInfo } from './pipe';
export type { MemoryUsage } from './pool';
export type { CopyRectOptions, Rect, RectOptions } from './rect';
export { SvmBuffer, SvmPointer } from './svm';
