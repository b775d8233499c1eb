import type { FunctionName } from '../spec/functions';
import { functionIndex } from './addon';
import { Fixup, Header, Op, PAYLOAD, Record } from './record';

let lastId = 0;

/** A number that no other handle or job of this thread has had. */
export function nextId(): number {
  return ++lastId;
}

/** Names a native object. Ids are never reused, so a stale handle is an error and never another object. */
export class Handle {
  readonly id = nextId();
  /** How many operations have yet to send records that name it. A drop waits for them. */
  keepers = 0;
  dropped = false;
}

/** A position in memory that a handle owns: staging, a mapping or shared virtual memory. */
export class Address {
  constructor(
    readonly handle: Handle,
    readonly offset: number,
  ) {}
}

/** Bytes that the driver fills in. They are copied to `view` when the call has returned. */
export class Out {
  constructor(readonly view: NodeJS.ArrayBufferView) {}
}

/**
 * One argument of an OpenCL function. Strings, views, `Out` and arrays become pointers that are valid
 * during the call; an array is a list of 64-bit words, each an argument again.
 * The trailing wait list, event and error parameters are left out: native code supplies them.
 */
export type Argument =
  | number
  | bigint
  | boolean
  | null
  | string
  | Handle
  | Address
  | Out
  | NodeJS.ArrayBufferView
  | readonly Argument[];

/** The bytes of a view, without a copy. */
function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

const scratch = new Record(512);

/** Lays a call out as a record. One instance encodes one call. */
export class Call {
  /** Valid until the next call is encoded. */
  readonly record: Record;
  private outs: [Out, number][] | undefined;
  private words = 0;
  private fixups = 0;
  private readonly body: number;
  private nextWord: number;
  private nextFixup = 0;

  constructor(name: FunctionName, args: readonly Argument[], result?: Handle) {
    this.measure(args);
    this.body = Header.Words + this.fixups * Fixup.Words;
    const length = this.body + this.words;
    this.record = length <= scratch.capacity ? scratch : new Record(length);
    this.record.begin(Op.Call, length, this.fixups);
    this.record.u32[Header.Function] = functionIndex(name);
    this.record.f64[Header.Result] = result?.id ?? 0;
    this.nextWord = args.length;
    this.place(args, 0);
  }

  /** Copies what the driver wrote from the body of the finished call. */
  deliver(body: Uint8Array): void {
    for (const [{ view }, word] of this.outs ?? []) {
      bytesOf(view).set(body.subarray(word * 8, word * 8 + view.byteLength));
    }
  }

  private measure(args: readonly Argument[]): void {
    this.words += args.length;
    for (const arg of args) {
      if (typeof arg !== 'string' && (typeof arg !== 'object' || arg === null)) continue;
      this.fixups++;
      if (arg instanceof Handle || arg instanceof Address) continue;
      if (isList(arg)) this.measure(arg);
      else this.words += wordsOf(arg);
    }
  }

  private place(args: readonly Argument[], start: number): void {
    const { record, body } = this;
    let word = start;
    for (const arg of args) {
      if (typeof arg === 'bigint') record.u64[body + word] = arg;
      else if (typeof arg === 'number') record.setWord(body + word, arg);
      else if (typeof arg === 'boolean' || arg === null) record.setWord(body + word, arg ? 1 : 0);
      else if (arg instanceof Handle) this.point(word, arg.id, 0);
      else if (arg instanceof Address) this.point(word, arg.handle.id, arg.offset);
      else this.placePayload(word, arg);
      word++;
    }
  }

  private placePayload(word: number, arg: Payload | readonly Argument[]): void {
    const at = this.nextWord;
    this.point(word, PAYLOAD, at * 8);
    this.nextWord += isList(arg) ? arg.length : wordsOf(arg);
    if (isList(arg)) return this.place(arg, at);
    const { bytes } = this.record;
    const start = (this.body + at) * 8;
    if (typeof arg === 'string') {
      bytes[start + bytes.write(arg, start)] = 0;
    } else if (arg instanceof Out) {
      bytes.fill(0, start, start + arg.view.byteLength);
      (this.outs ??= []).push([arg, at]);
    } else {
      bytes.set(bytesOf(arg), start);
    }
  }

  private point(word: number, target: number, offset: number): void {
    this.record.setFixup(this.nextFixup++, word, target);
    this.record.setWord(this.body + word, offset);
  }
}

type Payload = string | Out | NodeJS.ArrayBufferView;

const isList = (arg: Argument): arg is readonly Argument[] => Array.isArray(arg);

function wordsOf(arg: Payload): number {
  if (typeof arg === 'string') return Math.ceil((Buffer.byteLength(arg) + 1) / 8);
  return Math.ceil((arg instanceof Out ? arg.view : arg).byteLength / 8);
}
