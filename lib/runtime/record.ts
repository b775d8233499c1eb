// The format in which TypeScript hands work to native code. native/engine/record.h is its other half.
// A record is a run of 8-byte words: a header, then fix-ups, then a body.

/** What a record asks for. */
export const Op = {
  /** Calls an OpenCL function with the first words of the body. */
  Call: 0,
  /** Sets a kernel's arguments and enqueues it. */
  Launch: 1,
  /** Holds the lane until another lane has reached a ticket, or has closed. */
  Wait: 2,
  /** Has the lane report when everything before this record has finished. */
  Mark: 3,
  /** Closes the lane once its work has finished. */
  Close: 4,
  /** The rest act at once, out of turn. This one makes a lane. */
  Open: 5,
  /** Skips the command that has this ticket, if the driver has not seen it. */
  Cancel: 6,
  /** Lets a lane that a failure has halted go on past the failed command. */
  Skip: 7,
  /** Lets a halted lane try the failed command again. */
  Retry: 8,
  /** Forgets a handle. The object is released when the last command that names it has finished. */
  Drop: 9,
  /** Makes every command that names a handle fail from now on. */
  Revoke: 10,
} as const;

/** Header fields: the first six index `u32`, the rest `f64`. */
export const Header = {
  Length: 0,
  Op: 1,
  Lane: 2,
  /** Names the command in a failure. */
  Label: 3,
  /** The function of a call; the other lane of a wait. */
  Function: 4,
  Fixups: 5,
  Ticket: 3,
  /** The handle for what a call makes; the handle of a drop or revoke; the ticket that a wait needs. */
  Result: 4,
  /** A handle that is to keep the command's `cl_event`. */
  Event: 5,
  Words: 6,
} as const;

/** Added to the op of a command that somebody awaits, so that it gets an event of its own. */
export const WATCHED = 0x100;

/** A fix-up adds an address to one word of the body: that of a handle's object, or of the body itself. */
export const Fixup = { Word: 0, Target: 1, Words: 2 } as const;

/** The fix-up target that means the body itself. Target 0 adds nothing. */
export const PAYLOAD = -1;

/** The body of a launch, in words. Each argument follows as its kind, its size in bytes, and its value. */
export const Launch = {
  Queue: 0,
  Kernel: 1,
  Dimensions: 2,
  Offset: 3,
  Global: 6,
  Local: 9,
  Arguments: 12,
} as const;

/**
 * How the submit thread sets a launch argument. A local argument has a size and one unused word.
 * `Reached` comes last, and is no argument: it lists the shared virtual memory that the kernel may reach by pointers.
 */
export const ArgumentKind = { Value: 0, Local: 1, Svm: 2, Reached: 3 } as const;

/** What the submit thread reports, as five doubles: kind, lane, ticket, status and label. */
export const Report = {
  /** The lane has finished everything up to the ticket. */
  Progress: 0,
  /** The driver refused a command. The lane halts until it is told to skip or retry. */
  Refused: 1,
  /** The command was one of a batch that failed on the device. The lane halts until it is told to skip. */
  Faulted: 2,
  /** Work remains that cannot advance. The ticket is the number of records received so far. */
  Stalled: 3,
  Words: 5,
} as const;

/** The status of a command that names an object which is unknown, was never made, or was revoked. */
export const UNUSABLE_OBJECT = 1;

/** Room for one record, with a view for each kind of field. */
export class Record {
  readonly bytes: Buffer;
  readonly u32: Uint32Array;
  readonly f64: Float64Array;
  readonly u64: BigUint64Array;

  constructor(readonly capacity: number) {
    const memory = new ArrayBuffer(capacity * 8);
    this.bytes = Buffer.from(memory);
    this.u32 = new Uint32Array(memory);
    this.f64 = new Float64Array(memory);
    this.u64 = new BigUint64Array(memory);
  }

  /** Starts a record of `length` words with a blank header. */
  begin(op: number, length: number, fixups: number): void {
    for (let word = 0; word < Header.Words; word++) this.f64[word] = 0;
    this.u32[Header.Length] = length;
    this.u32[Header.Op] = op;
    this.u32[Header.Fixups] = fixups;
  }

  /** Stores a safe integer as 64 bits, without making a bigint. */
  setWord(word: number, value: number): void {
    const { u32 } = this;
    u32[word * 2] = value;
    u32[word * 2 + 1] = value === value >>> 0 ? 0 : Math.floor(value / 2 ** 32);
  }

  setFixup(index: number, word: number, target: number): void {
    const at = Header.Words + index * Fixup.Words;
    this.f64[at + Fixup.Word] = word;
    this.f64[at + Fixup.Target] = target;
  }
}
