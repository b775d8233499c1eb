export { type Output, output, Replica } from './arguments';
export { readConfiguration, writeConfiguration } from './configuration';
export { DevicePool, type PoolOptions } from './device-pool';
export type * from './job';
export type { DeviceFacts } from './matching';
export type { PoolDevice } from './member';
export { PoolProgram } from './pool-program';
export type { DeviceProgress, Progress } from './progress';
export type * from './settings';
