// How a caller describes a job.
import type { HostArray } from 'opencl-ts';
import type { SearchOptions, TuneProgress } from 'opencl-ts/tune';
import type { Output } from './arguments';
import type { PoolDevice } from './member';
import type { Progress } from './progress';

/** The indices from 0 up to an end, or from a start up to an end. The end is not included. */
export type IndexRange = number | bigint | readonly [number, number] | readonly [bigint, bigint];

/** The type of a range's indices. */
export type IndexOf<R extends IndexRange> = R extends bigint | readonly [bigint, bigint] ? bigint : number;

/** A run of indices for one launch. Work-item 0 stands for `start`. */
export interface Chunk<Index extends number | bigint = number> {
  /** The first index. */
  readonly start: Index;
  /** How many indices; at most 2^30. */
  readonly count: number;
  /** The size of the launch's work-groups. */
  readonly local: number;
  /** The number of work-groups. */
  readonly groups: number;
}

/** The contents of the arguments that were given as `output()`. */
export type Outputs<Args> = {
  -readonly [K in keyof Args as Args[K] extends Output ? K : never]: Args[K] extends Output<infer T>
    ? HostArray<T>
    : never;
};

/** A chunk that has run. */
export interface ChunkResult<Index extends number | bigint, Args> extends Pick<
  Chunk<Index>,
  'start' | 'count'
> {
  /** What its kernel wrote. */
  readonly outputs: Outputs<Args>;
  /** Where it ran. */
  readonly device: PoolDevice;
}

/** What a job searches on each device. What the configuration fixes for a device is left out of its search. */
export interface JobTuning extends Omit<SearchOptions, 'local' | 'onProgress'> {
  /** Work-group sizes to try. By default the powers of two, unless the job has a `local` or the kernel uses its work-group. */
  readonly local?: readonly number[];
  /** Called after each variant. */
  readonly onProgress?: (progress: TuneProgress, device: PoolDevice) => void;
}

/** Options of {@link PoolProgram.map}. */
export interface Job<R extends IndexRange, Args extends object> {
  /** The indices to run. */
  readonly range: R;
  /**
   * Gives the kernel's arguments for a chunk, by name. A pointer takes a `Replica`, an `output()`, or an array to
   * copy for this chunk alone. It may be called more than once for an index, so it must have no side effects.
   */
  readonly args: (chunk: Chunk<IndexOf<R>>) => Args;
  /**
   * The work-group size, or the name of the define that holds it. With it the last launch is rounded up to whole
   * groups, and the kernel must check its index against `count`. Without it no work-item runs past `count`.
   */
  readonly local?: number | string;
  /** How many indices a work-item handles, or the name of the define that says so. The kernel must check `count`. */
  readonly workPerItem?: number | string;
  /** Makes every chunk but the last a multiple of this many indices. */
  readonly step?: number;
  /** The time that a launch should take, in milliseconds; by default 10. */
  readonly launchTime?: number;
  /** Tunes the kernel on each device first, or takes the stored result. */
  readonly tune?: JobTuning;
  /** A file that keeps the job's progress, and from which the same job resumes. It is removed when the job is done. */
  readonly checkpoint?: string | URL;
  /** Called about ten times a second, and once at the end. */
  readonly onProgress?: (progress: Progress<IndexOf<R>>) => void;
  /** Ends the job with the signal's reason, after saving the checkpoint. */
  readonly signal?: AbortSignal;
}

/** Options of {@link PoolProgram.reduce}. */
export interface ReduceJob<R extends IndexRange, Args extends object, State> extends Job<R, Args> {
  /** The state before the first chunk. With a checkpoint, the state must be data that `structuredClone` keeps. */
  readonly initial: State;
  /** Gives the state after a chunk. It sees each index once, in order. The next chunk waits for a promise. */
  readonly reduce: (state: State, chunk: ChunkResult<IndexOf<R>, Args>) => State | Promise<State>;
  /** Stops the job early, when it is true of the state after a chunk. */
  readonly until?: (state: State) => boolean;
}
