import { OpenCLError } from '../errors/opencl-error';
import type { FunctionName } from '../spec/functions';
import { addon, functionIndex, type LoadedLibrary, type Scope } from './addon';
import { type Argument, Call, type Handle, Out } from './call';
import { runJob } from './jobs';
import { Fixup, Header } from './record';

/** Which function table to call, and how. */
export interface Library {
  readonly index: number;
  /** The driver is not thread-safe, so calls into it take turns. */
  readonly exclusive: boolean;
}

/**
 * Opens an OpenCL loader, or with `asVendor` one vendor's library through `cl_khr_icd`.
 * Rejects with the system's reason. A library is never unloaded, and opening it again is cheap.
 * A missing addon throws instead, so that it cannot pass for a missing driver.
 */
export function loadLibrary(path: string, asVendor: boolean): Promise<LoadedLibrary> {
  const native = addon();
  return runJob<LoadedLibrary | string>((job) => native.load(job, path, asVendor)).then((result) => {
    if (typeof result === 'string') throw new Error(result);
    return result;
  });
}

/** Calls OpenCL functions outside any queue. */
export class Driver {
  readonly scope: Scope;

  constructor(readonly library: Library) {
    this.scope = addon().openScope(library.index, library.exclusive);
  }

  /** Calls on this thread and returns the status. Only for calls that cannot block, such as queries. */
  attempt(name: FunctionName, args: readonly Argument[], result?: Handle): number {
    const call = new Call(name, args, result);
    const { u32, bytes } = call.record;
    const status = addon().call(this.scope, u32);
    call.deliver(bytes.subarray((Header.Words + u32[Header.Fixups]! * Fixup.Words) * 8));
    return status;
  }

  /** Calls on a thread of its own, under the signal guard, and resolves to the status. */
  async attemptLater(name: FunctionName, args: readonly Argument[], result?: Handle): Promise<number> {
    const call = new Call(name, args, result);
    const [status, body] = await runJob<[number, Uint8Array]>((job) =>
      addon().callLater(job, this.scope, call.record.u32),
    );
    call.deliver(body);
    return status;
  }

  /** As `attempt`, but a failure throws. */
  call(name: FunctionName, args: readonly Argument[], result?: Handle): void {
    check(name, this.attempt(name, args, result));
  }

  /** As `attemptLater`, but a failure rejects. */
  async callLater(name: FunctionName, args: readonly Argument[], result?: Handle): Promise<void> {
    check(name, await this.attemptLater(name, args, result));
  }

  /** Runs a `clGet…Info` function, given the arguments before the size. Returns the bytes, or the failing status. */
  query(name: FunctionName, args: readonly Argument[]): Uint8Array | number {
    const size = new BigUint64Array(1);
    const status = this.attempt(name, [...args, 0, null, new Out(size)]);
    if (status !== 0) return status;
    const bytes = new Uint8Array(Number(size[0]));
    return (bytes.length && this.attempt(name, [...args, bytes.length, new Out(bytes), null])) || bytes;
  }

  /** Gives `handle` one reference that the caller owns, to an object of the kind that `maker` returns. */
  adopt(handle: Handle, maker: FunctionName, pointer: bigint): void {
    addon().adopt(this.scope, handle.id, functionIndex(maker), pointer);
  }

  /** The driver's own pointer for a handle; 0 until the object has been made. */
  pointer(handle: Handle): bigint {
    return addon().pointer(this.scope, handle.id);
  }
}

function check(name: FunctionName, status: number): void {
  if (status !== 0) throw new OpenCLError(status, `${name} failed`);
}
