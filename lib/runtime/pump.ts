import { setImmediate } from 'node:timers';
import { holdLoop } from './jobs';
import type { Ring } from './ring';

/** Work that the JavaScript thread does in slices, such as the copying of a large transfer. */
export interface Task {
  /** Works for about `micros` at most. Returns false if it can do nothing until the device has. */
  step(micros: number): boolean;
}

/** What a pump drives. */
export interface Pumped {
  /** Handles the submit thread's reports, and returns whether there were any. */
  poll(): boolean;
  /** Whether any command is unfinished. */
  readonly busy: boolean;
  /** Whether the unfinished commands all wait for something that only JavaScript can do. */
  readonly stalled: boolean;
}

/** The longest that tasks hold the event loop in one turn. */
const SLICE_MICROS = 600;
/** The longest that a spin holds the event loop in one turn. */
const SPIN_SLICE_MICROS = 40;
/** How long this thread polls for work that it has issued itself. It needs one core where the usual spin needs two. */
const ASSIST_MICROS = 160;
/** A blocking wait comes up for air this often, so that a worker can be terminated. */
const SLEEP_MICROS = 50_000;

/**
 * Decides when the JavaScript thread looks for completed work. Being woken costs more than a small kernel
 * takes, so a wait begins by polling between turns of the event loop, and only then asks for the bell.
 */
export class Pump {
  private readonly tasks = new Set<Task>();
  private expected = 0;
  private holding = false;
  private scheduled = false;
  private waitingSince = 0;
  /** Whether the last wait was short enough to have been worth spinning for. */
  private quick = true;

  constructor(
    private readonly ring: Ring,
    private readonly engine: Pumped,
    private readonly spinMicros: number,
  ) {}

  /** Adds a promise that the program waits for. While one can still settle, the process stays alive. */
  expect(): void {
    this.expected++;
    this.waitingSince = nowMicros();
    this.attend();
  }

  /** Ends one `expect`. */
  fulfil(): void {
    this.quick = this.waitedMicros() < Math.max(this.spinMicros, ASSIST_MICROS) * 2;
    if (--this.expected === 0) this.hold(false);
  }

  start(task: Task): void {
    this.tasks.add(task);
    this.attend();
  }

  stop(task: Task): void {
    this.tasks.delete(task);
  }

  /** Keeps reports coming until the engine is idle, without keeping the process alive. */
  attend(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(this.scheduledTurn);
  }

  /** Call when the submit thread rings. */
  readonly answer = (): void => {
    if (!this.scheduled) this.turn();
  };

  /** Holds this thread until `done()`. Returns false if that can never be, because the engine has stalled. */
  block(done: () => boolean): boolean {
    while (!done()) {
      if (this.engine.poll() || this.runTasks()) continue;
      if (this.engine.stalled) return false;
      this.ring.await(this.patience(), SLEEP_MICROS);
    }
    return true;
  }

  private readonly scheduledTurn = (): void => {
    this.scheduled = false;
    this.turn();
  };

  private turn(): void {
    const { engine, ring } = this;
    if (!engine.poll() && this.tasks.size === 0 && this.spinning() && ring.await(SPIN_SLICE_MICROS, 0))
      engine.poll();
    const worked = this.runTasks();
    if (worked) this.waitingSince = nowMicros();
    if (worked || this.spinning() || (engine.busy && !ring.arm())) this.attend();
    else this.hold(this.expected > 0 && !engine.stalled);
  }

  private runTasks(): boolean {
    if (this.tasks.size === 0) return false;
    const deadline = nowMicros() + SLICE_MICROS;
    let worked = false;
    for (const task of this.tasks) {
      for (;;) {
        const micros = deadline - nowMicros();
        if (micros <= 0) return this.demote(task);
        if (!task.step(micros)) break;
        worked = true;
        this.engine.poll();
      }
    }
    return worked;
  }

  /** Sends a task that has used up the slice to the back of the line. */
  private demote(task: Task): true {
    if (this.tasks.delete(task)) this.tasks.add(task);
    return true;
  }

  private spinning(): boolean {
    return this.expected > 0 && this.waitedMicros() < this.patience() / (this.quick ? 1 : 4);
  }

  private patience(): number {
    return this.ring.assisting ? ASSIST_MICROS : this.spinMicros;
  }

  private waitedMicros(): number {
    return nowMicros() - this.waitingSince;
  }

  private hold(on: boolean): void {
    if (on !== this.holding) holdLoop(on ? 1 : -1);
    this.holding = on;
  }
}

// Taken now, before a test's fake timers can replace it. `node:perf_hooks` would add to the import's cost.
const { hrtime } = process;

function nowMicros(): number {
  const [seconds, nanos] = hrtime();
  return seconds * 1e6 + nanos / 1e3;
}
