export type { SearchOptions, TuneOptions } from './options';
export type { Trial, TuneProgress } from './search';
export type { Source } from './source';
export type { Defines, Size, Space, Variant } from './space';
export { tune } from './tune';
export { TunedKernel, type TunedLaunchOptions } from './tuned-kernel';
