export { type CommandOptions, CommandQueue, type QueueOptions } from './command-queue';
export type { WaitFor } from './dependencies';
export { QueueEvent, UserEvent, type WaitOptions } from './event';
