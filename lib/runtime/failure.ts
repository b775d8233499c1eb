import { OpenCLError } from '../errors/opencl-error';

/** How many of the untold failures that a lane has passed it keeps whole. The rest are counted. */
const KEPT = 8;

/** Commands of one lane that failed together. */
export class Failure {
  /** Whether a promise has been rejected with this. */
  told = false;
  /** The lane's next failure. Only events hold earlier links, so the chain is collected with them. */
  next: Failure | undefined = undefined;

  constructor(
    readonly first: number,
    readonly last: number,
    readonly error: Error,
  ) {}

  /** The failure, from this one on, that includes `ticket`. */
  covering(ticket: number): Failure | undefined {
    // eslint-disable-next-line @typescript-eslint/no-this-alias
    for (let link: Failure | undefined = this; link; link = link.next) {
      if (link.first <= ticket && ticket <= link.last) return link;
    }
    return undefined;
  }
}

/** A failure that a lane's next promise from `ticket` on must reject with. */
export interface Due {
  readonly ticket: number;
  readonly failure: Failure;
  /** Whether it is that of another lane, which this one followed. */
  readonly inherited: boolean;
  /** How many later failures it stands for. */
  more: number;
}

/** The failures that a lane's next promise must reject with. */
export class Untold {
  /**
   * The newest failure that a promise was rejected with for want of one of its own. That promise may be a
   * stranger's, so all that were waiting on the lane then reject too: each sees that this has been replaced.
   */
  echo: { readonly error: Error } | undefined = undefined;
  /** By ticket. */
  private entries: Due[] = [];

  get empty(): boolean {
    return this.entries.length === 0;
  }

  add(ticket: number, failure: Failure, inherited = false): void {
    const at = this.countUpTo(ticket);
    const before = this.entries.slice(Math.max(0, at - KEPT), at);
    if (before.some((entry) => entry.failure === failure)) return;
    this.entries.splice(at, 0, { ticket, failure, inherited, more: 0 });
  }

  /** Passes on the failures up to `ticket`, and an echo newer than `heard`, to a lane that waited for it at `from`. */
  passOn(ticket: number, heard: Untold['echo'], heir: Untold, from: number): void {
    for (const { failure } of this.entries.slice(0, Math.min(KEPT, this.countUpTo(ticket))))
      heir.add(from, failure, true);
    if (this.echo !== heard)
      heir.add(from, Object.assign(new Failure(0, -1, this.echo!.error), { told: true }), true);
  }

  /** Bounds what is kept of the failures up to `ticket`, which no promise is waiting between. */
  condense(ticket: number): void {
    const surplus = this.countUpTo(ticket) - KEPT;
    if (surplus <= 0) return;
    for (const { more } of this.entries.splice(KEPT, surplus)) this.entries[KEPT - 1]!.more += 1 + more;
  }

  /**
   * Removes the failures up to `ticket`, and returns one error that accounts for them all.
   * The records from `own` on are those of the promise that asks.
   */
  claim(ticket: number, own = Infinity): Error | undefined {
    return this.empty ? undefined : errorOf(this.take(ticket, own));
  }

  /** As `claim`, but returns the failures themselves. */
  take(ticket: number, own: number): Due[] {
    const due = this.entries.splice(0, this.countUpTo(ticket));
    const stray = due.find((entry) => entry.inherited || entry.ticket < own);
    if (stray) this.echo = { error: stray.failure.error };
    return due;
  }

  /** As `claim` for every ticket, leaving out what another lane's promise has told already. */
  claimRest(): Error | undefined {
    this.entries = this.entries.filter((entry) => !entry.failure.told);
    return this.claim(Infinity);
  }

  private countUpTo(ticket: number): number {
    return countUpTo(this.entries, 0, ticket);
  }
}

/** How many of `entries`, which are in the order of their tickets from `low` on, come no later than `ticket`. */
export function countUpTo(entries: readonly { ticket: number }[], low: number, ticket: number): number {
  for (let high = entries.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (entries[middle]!.ticket <= ticket) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** One error that accounts for failures which a promise is about to be rejected with. */
export function errorOf(due: readonly Due[]): Error | undefined {
  for (const { failure } of due) failure.told = true;
  const counted = due.reduce((sum, entry) => sum + entry.more, 0);
  return combine(
    due.map(({ failure }) => failure.error),
    counted,
  );
}

/** One error for several, the earliest first. `counted` is how many more there were. */
export function combine(errors: readonly Error[], counted = 0): Error | undefined {
  const [first, ...later] = new Set(errors);
  if (!first || later.length === 0) return first;
  const shown = later.slice(0, KEPT - 1);
  const lines = [...new Set(shown.map((error) => error.message))].map((message) => `\n  Then: ${message}`);
  const more = counted + later.length - shown.length;
  if (more > 0) lines.push(`\n  Then: ${more} more`);
  const combined =
    first instanceof OpenCLError
      ? new OpenCLError(first.status, '', { cause: first })
      : new Error('', { cause: first });
  combined.message = first.message + lines.join('');
  combined.stack = `${combined.name}: ${combined.message}`;
  return combined;
}
