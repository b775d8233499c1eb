export type { QueueInfo } from './channel';
export { type CommandOptions, CommandQueue, type QueueOptions } from './command-queue';
export type { WaitFor } from './dependencies';
export { type EventInfo, QueueEvent, UserEvent, type WaitOptions } from './event';
export { Profiler, type ProfilerOptions } from './profiler';
export type { ProfileEntry, ProfileTotal } from './recording';
export type { Timing } from './stopwatch';
export { DeviceQueue, type DeviceQueueOptions } from './device-queue';
