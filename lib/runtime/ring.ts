import { addon, type Scope } from './addon';
import { Header, type Record } from './record';

// Positions in the shared memory, in 32-bit units. Each flag has a cache line of its own.
const HEAD = 0;
const SLEEPING = 16;
const SERIAL = 32;
const ARMED = 48;
const DATA = 64;
/** In 8-byte words: small enough to stay in the cache. A full ring costs one native call, and never a wait. */
const CAPACITY = 32_768;

const NO_REPORTS = new Float64Array(0);

/** JavaScript's end of the memory that it shares with a submit thread. native/engine/mailbox.h is the other. */
export class Ring {
  readonly shared = new Int32Array(new SharedArrayBuffer(DATA * 4 + CAPACITY * 8));
  /** How many records have been written. */
  written = 0;
  /** Whether this thread has issued work itself, which the submit thread is not yet watching. */
  assisting = false;
  private readonly halves = this.shared.subarray(DATA);
  private readonly words = new Float64Array(this.shared.buffer, DATA * 4);
  private reports = new Float64Array(256);
  private head = 0;
  private seen = 0;

  constructor(private readonly scope: Scope) {}

  /** With `direct`, this thread issues the record itself rather than wake the submit thread. */
  write(record: Record, direct: boolean): void {
    const { u32 } = record;
    const length = u32[Header.Length]!;
    const at = this.head;
    this.written++;
    if (at + length > CAPACITY) return this.flush(u32);
    if (length === record.capacity) {
      this.words.set(record.f64, at);
    } else {
      const { halves } = this;
      for (let i = 0; i < length * 2; i++) halves[at * 2 + i] = u32[i]!;
    }
    Atomics.store(this.shared, HEAD, (this.head = at + length));
    if (Atomics.load(this.shared, SLEEPING) === 0) return;
    if (direct) this.assist(0);
    else this.flush();
  }

  /** The reports that have come since the last call. They are valid until the next. */
  collect(): Float64Array {
    if (this.assisting && Atomics.load(this.shared, SERIAL) === this.seen) this.assist(0);
    const serial = Atomics.load(this.shared, SERIAL);
    if (serial === this.seen) return NO_REPORTS;
    this.seen = serial;
    for (;;) {
      const words = addon().collect(this.scope, this.reports);
      if (words <= this.reports.length) return this.reports.subarray(0, words);
      this.reports = new Float64Array(words * 2);
    }
  }

  /** Asks for the bell at the next report. Returns false if one has come already. */
  arm(): boolean {
    Atomics.store(this.shared, ARMED, 1);
    if (this.assisting) this.flush();
    return Atomics.load(this.shared, SERIAL) === this.seen;
  }

  /** Holds this thread until a report comes or the time is up. */
  await(spinMicros: number, sleepMicros: number): boolean {
    if (!this.assisting) return addon().awaitReport(this.scope, this.seen, spinMicros, sleepMicros);
    this.assist(spinMicros);
    if (Atomics.load(this.shared, SERIAL) !== this.seen) return true;
    if (sleepMicros === 0) return false;
    this.flush();
    return this.await(0, sleepMicros);
  }

  private assist(spinMicros: number): void {
    this.assisting = true;
    if (!addon().assist(this.scope, spinMicros)) this.flush();
  }

  private flush(extra?: Uint32Array): void {
    addon().flush(this.scope, extra);
    this.head = 0;
    this.assisting = false;
  }
}
