import type { Submission } from '../queue/submission';
import type { Handle } from '../runtime/call';
import { Allocation } from './allocation';
import type { MemoryPool } from './pool';

/** How memory that does not come from the pool is made. */
export interface Origin {
  /** Gives the driver's object. It is called once the budget has allowed it. */
  make(): Handle;
  /** Sends the command that sets every byte to zero; left out where the contents are to stay. */
  clear?: ((submission: Submission, handle: Handle) => void) | undefined;
  /** The host's own memory that `make` put the object over, where the devices work on it in place. */
  readonly host?: Handle | undefined;
  /** Gives up whatever `make` took besides the object. */
  release?(): void;
  /** Whether somebody else allocated the memory, so that it does not count against the budget. */
  foreign?: boolean;
}

/** Memory with an object of its own in the driver: an image, a pipe, shared virtual memory, or another library's. */
export class DedicatedAllocation extends Allocation {
  protected readonly made: Handle;

  constructor(
    pool: MemoryPool,
    bytes: number,
    private readonly origin: Origin,
  ) {
    pool.engine.pace(pool.engine.control);
    super(pool, bytes, origin.clear !== undefined, origin.foreign ? 0 : bytes);
    pool.makeRoom();
    this.made = origin.make();
    if (!origin.clear) this.handle = this.made;
  }

  override get host(): Handle | undefined {
    return this.handle && this.origin.host;
  }

  protected obtain(): Handle {
    return this.made;
  }

  protected clear(submission: Submission, handle: Handle): void {
    this.origin.clear!(submission, handle);
  }

  protected giveBack(): void {
    this.origin.release?.();
    this.whenInitialised(() => this.pool.engine.drop(this.made, this.bytes));
  }
}
