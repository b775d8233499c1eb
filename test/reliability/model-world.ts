// The state of one run of the model test: each device object beside the plain JavaScript that stands for it.
import { AssertionError, ok } from 'node:assert';
import type { CommandQueue, Context, DeviceBuffer, Program, QueueEvent, UserEvent } from 'opencl-ts';
import { sameBytes } from '../support/context';

/** A buffer, and what it would hold if every command so far had run at the moment of its call. */
export interface Twin {
  readonly buffer: DeviceBuffer<'int'>;
  readonly model: Int32Array;
}

/** The reason of every user event that fails. */
const PLANNED = 'as planned';

export const pick = <T>(list: readonly T[], n: number) => list[n % list.length];

export class World {
  readonly twins: Twin[] = [];
  readonly disposed: DeviceBuffer<'int'>[] = [];
  readonly queues: CommandQueue[];
  /** Whether an event fails is decided when it is made, so the model knows which commands will be skipped. */
  private readonly events: { event: QueueEvent; fails: boolean }[] = [];
  private readonly gates: { gate: UserEvent; fails: boolean }[] = [];
  private readonly pending: Promise<void>[] = [];
  private readonly faults: unknown[] = [];
  private anyFails = false;

  constructor(
    readonly context: Context,
    /** Undefined on a device that runs no kernels. */
    readonly kernels: Program['kernels'] | undefined,
  ) {
    this.queues = [{}, {}, { outOfOrder: true }].map((options) => context.createQueue(options));
  }

  /** The options of a command, and whether it is going to be skipped. */
  place(queue: number, wait: number) {
    const recent = this.events.slice(-4);
    const chosen =
      recent.length === 0 || wait % 4 > 0 ? [] : [pick(recent, wait >> 2), pick(recent, wait >> 4)];
    const waitFor = chosen.length > 0 ? chosen.map(({ event }) => event) : undefined;
    return {
      options: { queue: pick(this.queues, queue), waitFor },
      skipped: chosen.some(({ fails }) => fails),
    };
  }

  addEvent(event: QueueEvent, fails: boolean) {
    this.events.push({ event, fails });
  }

  addGate(fails: boolean) {
    const gate = this.context.createUserEvent();
    this.gates.push({ gate, fails });
    this.addEvent(gate, fails);
    this.anyFails ||= fails;
  }

  endGate(n: number) {
    const [ended] = this.gates.splice(n % Math.max(1, this.gates.length), 1);
    if (ended?.fails) ended.gate.fail(PLANNED);
    else ended?.gate.complete();
  }

  /** Call before anything that waits. */
  endGates() {
    while (this.gates.length > 0) this.endGate(0);
  }

  /** A skipped command's promise must reject. Another may, with the failure of a command before it, and no other way. */
  expect<T>(promise: Promise<T>, skipped: boolean, check: (value: T) => void = () => {}) {
    const settled = promise
      .then(
        (value) => (ok(!skipped, 'A skipped command resolved'), check(value)),
        (error) => this.excuse(error),
      )
      .catch((error) => void this.faults.push(error));
    this.pending.push(settled);
    return settled;
  }

  excuse(error: Error) {
    if (error instanceof AssertionError || !this.anyFails || !error.message.includes(PLANNED)) throw error;
  }

  /** Waits for everything. After this, no failure is left to excuse a rejection. */
  async settle() {
    this.endGates();
    await Promise.all(this.pending.splice(0));
    for (const queue of [...this.queues, this.context.queue]) await this.expect(queue.finish(), false);
    for (const { event, fails } of this.events.splice(0)) {
      await this.expect(event.wait(), fails);
      ok(event.status === (fails ? 'failed' : 'complete'), `An event is ${event.status}`);
    }
    if (this.faults.length > 0) throw this.faults[0];
  }

  /** Compares every buffer with its model. */
  async verify() {
    await this.settle();
    for (const { buffer, model } of this.twins) {
      // A queue that has been disposed still hands its failures to the next use of the memory.
      await this.expect(buffer.read({ length: Math.min(1, buffer.length) }), false);
      same(await buffer.read(), model);
    }
    if (this.faults.length > 0) throw this.faults[0];
  }

  async close() {
    this.endGates();
    for (const { buffer } of this.twins) buffer.dispose();
    for (const queue of this.queues) await queue[Symbol.asyncDispose]().catch(() => {});
    await this.context.queue.finish().catch(() => {});
  }
}

export function same(actual: Int32Array, expected: Int32Array) {
  if (sameBytes(actual, expected)) return;
  const at = expected.findIndex((value, index) => value !== actual[index]);
  ok(false, `Element ${at} of ${expected.length} is ${actual[at]}, but the model has ${expected[at]}`);
}
