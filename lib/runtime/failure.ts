import { OpenCLError } from '../errors/opencl-error';

/** How many untold failures a lane keeps whole. Those past it are counted. */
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

/** The failures that a lane's next promise must reject with. */
export class Untold {
  private entries: { ticket: number; failure: Failure; more: number }[] = [];

  get empty(): boolean {
    return this.entries.length === 0;
  }

  add(ticket: number, failure: Failure): void {
    if (this.entries.some((entry) => entry.failure === failure)) return;
    if (this.entries.length < KEPT) this.entries.push({ ticket, failure, more: 0 });
    else this.entries[KEPT - 1]!.more++;
  }

  upTo(ticket: number): Failure[] {
    return this.entries.filter((entry) => entry.ticket <= ticket).map((entry) => entry.failure);
  }

  /** Removes the failures up to `ticket`, and returns one error that accounts for them all. */
  claim(ticket: number): Error | undefined {
    if (this.empty) return undefined;
    const due = this.entries.filter((entry) => entry.ticket <= ticket).sort((a, b) => a.ticket - b.ticket);
    this.entries = this.entries.filter((entry) => entry.ticket > ticket);
    for (const { failure } of due) failure.told = true;
    const [first, ...later] = new Set(due.map((entry) => entry.failure.error));
    if (!first || later.length === 0) return first;
    const lines = [...new Set(later.map((error) => error.message))].map((message) => `\n  Then: ${message}`);
    const more = due.reduce((sum, entry) => sum + entry.more, 0);
    if (more > 0) lines.push(`\n  Then: ${more} more`);
    const combined =
      first instanceof OpenCLError
        ? new OpenCLError(first.status, '', { cause: first })
        : new Error('', { cause: first });
    combined.message = first.message + lines.join('');
    combined.stack = `${combined.name}: ${combined.message}`;
    return combined;
  }

  /** As `claim` for every ticket, leaving out what another lane's promise has told already. */
  claimRest(): Error | undefined {
    this.entries = this.entries.filter((entry) => !entry.failure.told);
    return this.claim(Infinity);
  }
}
