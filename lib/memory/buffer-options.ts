import type { CommandOptions } from '../queue/command-queue';
import type { WaitOptions } from '../queue/event';
import type { AccessOptions } from './access';
import type { MapModeOptions } from './mapping';

/** A run of a buffer's elements. */
export interface ElementRange {
  /** The first element; by default 0. */
  readonly offset?: number;
  /** How many elements; by default all from `offset` on. */
  readonly length?: number;
}

/** Options of {@link DeviceBuffer.read}. */
export interface ReadOptions extends ElementRange, CommandOptions, WaitOptions {}

/** Options of {@link DeviceBuffer.write}. */
export interface WriteOptions extends Pick<ElementRange, 'offset'>, CommandOptions, WaitOptions {}

/** Options of {@link DeviceBuffer.copyTo}. */
export interface CopyOptions extends ElementRange, CommandOptions {
  /** Where in the target the first element goes; by default 0. */
  readonly targetOffset?: number;
}

/** Options of {@link DeviceBuffer.fill}. */
export interface FillOptions extends ElementRange, CommandOptions {}

/** Options of {@link DeviceBuffer.map}. */
export interface MapOptions extends ElementRange, MapModeOptions {}

/** Options of {@link DeviceBuffer.subBuffer}. The limits on access start as the buffer's, and can only narrow. */
export interface SubBufferOptions extends ElementRange, AccessOptions {}
