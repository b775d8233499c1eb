import type { Context } from '../context';
import { DESCRIPTION } from '../errors/misuse';
import type { Submission } from '../queue/submission';
import type { Address, Handle } from '../runtime/call';
import { Resource } from '../runtime/resource';
import type { Parameter } from '../types';

/** An object of a context that a kernel can take as an argument. */
export abstract class DeviceObject extends Resource {
  /** @internal */
  constructor(
    /** The context that this object belongs to. */
    readonly context: Context,
    parent: Resource = context,
  ) {
    super(parent);
  }

  /** @internal Whether this object is of the type that `parameter` declares. It may throw a more exact reason. */
  abstract fits(parameter: Parameter, subject: string): boolean;

  /**
   * @internal Orders `submission` after the commands that it conflicts with, and returns the handle to name.
   * Undefined stands for a null pointer. It must not throw: `checkUsable` comes first.
   */
  abstract acquire(submission: Submission, writes: boolean): Handle | undefined;

  /** @internal Where this object lies, if it is in shared virtual memory and so is passed as a pointer. */
  get svm(): Address | undefined {
    return undefined;
  }

  /** @internal Whether no command after `submission` uses this object. */
  abstract lastUsedBy(submission: Submission): boolean;

  /** @internal Throws unless a command of `context` can use this object. `subject` says where it was passed. */
  checkUsable(context: Context, subject: string): void {
    if (this.context !== context)
      throw new TypeError(`${subject} is ${this[DESCRIPTION]} of another context`);
    if (this.disposed) throw new TypeError(`${subject} is ${this[DESCRIPTION]} that has been disposed`);
  }
}
