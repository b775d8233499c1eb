import type { Submission } from '../queue/submission';
import { Address, Handle } from '../runtime/call';
import type { Hooks } from '../runtime/completion';
import type { Engine } from '../runtime/engine';
import { populate } from '../runtime/host-memory';
import type { Lane } from '../runtime/lane';
import type { Task } from '../runtime/pump';
import type { Allocation } from './allocation';
import type { Arena } from './arena';
import type { Route } from './route';

/** A copy between a host array and a stretch of a `cl_mem`. */
export interface Span {
  readonly memory: Handle;
  readonly route: Route;
  readonly host: Uint8Array;
  /** Whether `host` was allocated for this read, and so has no pages yet. */
  readonly fresh: boolean;
}

/** Below this, page faults are cheaper taken as they come. */
const POPULATE_FROM = 4 * 2 ** 20;

/**
 * A transfer that the JavaScript thread copies in slices, between turns of the event loop. It begins when
 * its queue reaches it, and holds that queue behind a gate until it is over.
 */
abstract class LargeTransfer implements Task, Hooks {
  protected readonly engine: Engine;
  protected readonly gate: Lane;
  protected readonly bytes: number;
  /** How many bytes the host has copied. */
  protected copied = 0;
  protected stopped = false;
  protected host: Uint8Array;
  private populated: number;
  private failed = false;

  constructor(
    protected readonly submission: Submission,
    protected readonly span: Span,
    private readonly isLastUse: () => boolean,
  ) {
    this.engine = submission.lane.engine;
    this.gate = this.engine.openLane();
    this.host = span.host;
    this.bytes = span.route.bytes;
    this.populated = span.fresh && this.bytes >= POPULATE_FROM ? 0 : this.bytes;
  }

  step(micros: number): boolean {
    if (this.stopped) return false;
    if (this.populated < this.bytes) {
      this.populated += populate(this.host.subarray(this.populated), micros);
      return true;
    }
    try {
      return this.advance(micros);
    } catch (error) {
      this.stop(error as Error);
      return true;
    }
  }

  abandon(): void {
    if (this.stopped) return;
    if (this.span.route.toHost || (this.copied === 0 && this.isLastUse())) {
      this.submission.liftWaits();
      return this.stop();
    }
    // A buffer must not be left half written, nor later commands without their data. So the write goes on from a copy.
    // An array that has lost its memory has no length, and fails the next step.
    this.host = this.host.length > 0 ? new Uint8Array(this.host) : new Uint8Array(0);
  }

  /** Starts copying when the record `ticket` has finished, with the queue held from then on. */
  protected beginAfter(ticket: number): void {
    this.submission.lane.when(ticket, {
      failed: () => this.stop(),
      reached: () => this.stopped || this.engine.pump.start(this),
    });
    this.submission.holdUntil(this.gate);
  }

  /** Ends the copying and opens the gate. */
  protected stop(error?: Error): void {
    const { lane, ticket } = this.submission;
    // The queue is told, since the caller may have stopped waiting.
    if (error && !this.failed) lane.fail(ticket, ticket, error);
    this.failed ||= error !== undefined;
    this.stopped = true;
    this.engine.pump.stop(this);
    this.gate.close();
  }

  protected abstract advance(micros: number): boolean;
}

/** For devices that work on host memory in place: one copy, and no command. */
export class InPlaceTransfer extends LargeTransfer {
  private root!: Allocation;
  private address!: Address;

  send(root: Allocation, address: Address): this {
    this.root = root;
    this.address = address;
    const { submission } = this;
    this.beginAfter(submission.mark(this.span.route.plainCommand));
    submission.lane.when(submission.ticket, { reached: this.engine.keep(address.handle) });
    return this;
  }

  protected advance(micros: number): boolean {
    const { address, copied, span } = this;
    this.root.checkSound('The buffer');
    const next = new Address(address.handle, address.offset + copied);
    this.copied += span.route.copy(this.engine, next, this.host, copied, this.bytes - copied, micros);
    if (this.copied === this.bytes) this.stop();
    return true;
  }
}

/** For other devices that share host memory: one copy, into or out of a mapping. */
export class MappedTransfer extends LargeTransfer {
  private readonly mapping = new Handle();

  send(): this {
    const { submission, mapping } = this;
    const { memory, route } = this.span;
    this.beginAfter(route.map(submission, memory, mapping));
    submission.call(route.label, 'clEnqueueUnmapMemObject', [memory, mapping], true);
    return this;
  }

  cleanup(): void {
    this.engine.dropNow(this.mapping);
  }

  protected advance(micros: number): boolean {
    this.copied += this.span.route.copyMapped(this.engine, this.mapping, this.host, this.copied, micros);
    if (this.copied === this.bytes) this.stop();
    return true;
  }
}

interface Chunk {
  readonly address: Address;
  readonly start: number;
  readonly bytes: number;
  /** Whether the device has it. */
  inFlight: boolean;
}

const CHUNK = { least: 2 ** 18, inFlight: 4 };

/** For devices across a bus: chunks of pinned memory, each copied while the one before it is on the bus. */
export class ChunkedTransfer extends LargeTransfer {
  /** Those that the host has yet to copy, in order. */
  private readonly chunks: Chunk[] = [];
  private arena!: Arena;
  private planned = 0;
  private held = 0;

  send(arena: Arena): this {
    this.arena = arena;
    const { submission } = this;
    this.beginAfter(submission.mark(this.span.route.plainCommand));
    // The chunks are sent later, and the buffer or the queue may be disposed before then.
    submission.lane.when(submission.ticket, {
      reached: this.engine.keep(this.span.memory, submission.target),
    });
    return this;
  }

  protected advance(micros: number): boolean {
    const { route } = this.span;
    const { toHost } = route;
    while (this.planned < this.bytes && (toHost || this.chunks.length === 0) && this.plan());
    const chunk = this.chunks[0];
    if (!chunk || chunk.inFlight) return false;
    const within = this.copied - chunk.start;
    const address = new Address(chunk.address.handle, chunk.address.offset + within);
    this.copied += route.copy(this.engine, address, this.host, this.copied, chunk.bytes - within, micros);
    if (this.copied < chunk.start + chunk.bytes) return true;
    this.chunks.shift();
    if (toHost) this.free(chunk);
    else this.enqueue(chunk);
    // The gate's lane closes after the chunks that it carries.
    if (this.copied === this.bytes) this.stop();
    return true;
  }

  protected override stop(error?: Error): void {
    super.stop(error);
    for (const chunk of this.chunks.splice(0)) if (!chunk.inFlight) this.free(chunk);
  }

  private plan(): boolean {
    const usual = Math.min(
      Math.max(2 ** Math.ceil(Math.log2(this.bytes / 8)), CHUNK.least),
      this.arena.bytes / CHUNK.inFlight,
    );
    const bytes = this.span.route.piece(this.planned, Math.min(usual, this.bytes - this.planned));
    const address = this.held < CHUNK.inFlight ? this.arena.take(bytes) : undefined;
    if (!address) return false;
    const chunk = { address, start: this.planned, bytes, inFlight: false };
    this.chunks.push(chunk);
    this.planned += bytes;
    this.held++;
    if (this.span.route.toHost) this.enqueue(chunk);
    return true;
  }

  private enqueue(chunk: Chunk): void {
    const { gate } = this;
    const { memory, route } = this.span;
    const [name, args] = route.command(memory, chunk.start, chunk.bytes, chunk.address);
    chunk.inFlight = true;
    gate.when(this.submission.callOn(gate, route.label, name, args), {
      failed: () => this.stop(gate.untold.claim(Infinity)),
      reached: () => {
        chunk.inFlight = false;
        if (!route.toHost || this.stopped) this.free(chunk);
      },
    });
  }

  private free({ address, bytes }: Chunk): void {
    this.held--;
    this.arena.give(address, bytes);
  }
}
