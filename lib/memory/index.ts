export type { AccessOptions, HostAccess, MemoryAccess } from './access';
export { DeviceBuffer } from './buffer';
export type * from './buffer-options';
export type { BufferOptions } from './create-buffer';
export { type MemoryInfo, MemoryObject, type MigrateOptions } from './memory-object';
export { PinnedArray } from './pinned-array';
export type { MemoryUsage } from './pool';
