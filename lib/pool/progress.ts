import type { PoolDevice } from './member';

/** One device's part in a job. */
export interface DeviceProgress {
  /** The device. */
  readonly device: PoolDevice;
  /** The indices that it has contributed since the job was started or resumed. */
  readonly done: number;
  /** Indices per second while it works. */
  readonly rate: number;
  /** The size that its chunks have been steered to. */
  readonly chunkSize: number;
  /** The device's time for its last launch, in milliseconds. */
  readonly launchTime: number;
  /** Why it has left the job, if it has. */
  readonly error: Error | undefined;
}

/** How a job stands. */
export interface Progress<Index extends number | bigint = number> {
  /** The indices that are finished, those from a checkpoint included. */
  readonly done: Index;
  /** The size of the range. */
  readonly total: Index;
  /** `done` as a share of `total`, from 0 to 1. */
  readonly fraction: number;
  /** Indices per second, over the last few seconds. */
  readonly rate: number;
  /** The time to the end at that rate; `Infinity` until there is one. */
  readonly secondsLeft: number;
  /** Each device that took part. */
  readonly devices: readonly DeviceProgress[];
}

const WINDOW = 3000;

/** Turns a count that grows into a rate. */
export class Meter {
  private readonly marks: { time: number; done: bigint }[];

  constructor(
    done: bigint,
    private readonly total: bigint,
  ) {
    this.marks = [{ time: performance.now(), done }];
  }

  read(done: bigint): Pick<Progress, 'fraction' | 'rate' | 'secondsLeft'> {
    const { marks, total } = this;
    const time = performance.now();
    if (done > marks.at(-1)!.done) marks.push({ time, done });
    while (marks.length > 2 && time - marks[1]!.time > WINDOW) marks.shift();
    const rate = (Number(done - marks[0]!.done) * 1000) / (time - marks[0]!.time) || 0;
    if (done === total) return { fraction: 1, rate, secondsLeft: 0 };
    return { fraction: Number(done) / Number(total), rate, secondsLeft: Number(total - done) / rate };
  }
}
