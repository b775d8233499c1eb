export {
  type CopyOptions,
  DeviceBuffer,
  type ElementRange,
  type FillOptions,
  type ReadOptions,
  type WriteOptions,
} from './buffer';
export type { BufferOptions } from './create-buffer';
export { PinnedArray } from './pinned-array';
export type { MemoryUsage } from './pool';
