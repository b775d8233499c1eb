import type { Context } from '../context';
import { wrongType } from '../errors/misuse';
import type { Lane } from '../runtime/lane';
import { QueueEvent } from './event';

/** Events that must finish before a command starts. If one fails, the command is skipped and fails with the same error. */
export type WaitFor = QueueEvent | readonly QueueEvent[];

/** Cancellations under way. A chain of dependants can be too long to follow by recursion. */
let cascade: { skip: () => void; unblock: () => void }[] | undefined;

/** The events of one command's `waitFor`. */
export class Dependencies {
  readonly events: QueueEvent[];
  private waits: number[] = [];
  private settled = false;

  constructor(context: Context, waitFor: unknown) {
    this.events = (Array.isArray(waitFor) ? Array.from<unknown>(waitFor) : [waitFor]).map((event) => {
      if (!(event instanceof QueueEvent))
        throw wrongType("The option 'waitFor'", 'an event or a list of events', event);
      if (event.context !== context)
        throw new TypeError("The option 'waitFor' holds an event of another context");
      return event;
    });
  }

  /** Makes `lane` wait. Call this just before the command's first record is sent. */
  hold(lane: Lane): void {
    for (const event of this.events) {
      if (event.error) this.waits.push(lane.waitFor(lane.engine.never));
      else if (event.ticket > event.lane.done)
        this.waits.push(lane.waitFor(event.lane, Math.min(event.ticket, event.lane.ticket) || Infinity));
    }
  }

  /** Has the failure of any event cancel the records from `first` to `last`, which were sent after `hold`. */
  guard(lane: Lane, first: number, last: number): void {
    const failed = (error: Error): void => {
      if (this.settled) return;
      this.settled = true;
      const skip = (): void => {
        for (let ticket = first; ticket <= last; ticket++) lane.cancel(ticket);
        lane.fail(first, last, error);
      };
      const running = cascade !== undefined;
      (cascade ??= []).push({ skip, unblock: () => this.release(lane) });
      if (running) return;
      // Every dependant is cancelled before any wait is lifted, so none can slip through to the driver.
      for (const step of cascade) step.skip();
      for (const step of cascade) step.unblock();
      cascade = undefined;
    };
    for (const event of this.events) {
      if (event.error) failed(event.error);
      else event.lane.when(event.ticket, { failed });
    }
  }

  /** Lifts the waits of a command that has been cancelled. */
  release(lane: Lane): void {
    this.settled = true;
    for (const ticket of this.waits) lane.cancel(ticket);
    this.waits = [];
  }
}
