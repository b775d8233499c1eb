import type { Context } from '../context';
import { joinLogs } from '../errors/build-error';
import type { BuildLog, Diagnostic } from '../errors/diagnostics';
import { DESCRIPTION } from '../errors/misuse';
import type { Handle } from '../runtime/call';
import type { Engine } from '../runtime/engine';
import { Resource } from '../runtime/resource';
import { binariesOf } from './saved';
import type { Unit } from './unit';

/** One compiled text inside an object or a library. One that was loaded from a binary has no unit. */
export interface Member {
  readonly handle: Handle;
  readonly unit?: Unit;
}

/** Compiled code that cannot run until it is linked: one source from `context.compile`, or a library of several. */
export class ProgramObject extends Resource {
  /** What the compilers wrote, word for word. */
  readonly log: string;

  /** @internal Takes over `handle`, and keeps the members for the resolving of types at a later link. */
  constructor(
    /** The context that it was compiled in. */
    readonly context: Context,
    /** @internal */
    readonly handle: Handle,
    /** @internal */
    readonly members: readonly Member[],
    logs: readonly BuildLog[],
    /** The compilers' warnings. They are never printed. */
    readonly warnings: readonly Diagnostic[],
  ) {
    super(context);
    this.log = joinLogs(logs);
    this.own('ProgramObject', 0, releaser(context.engine, handle, members));
  }

  /** The driver's binary for each device of the context, for `context.loadObject`. */
  binaries(): Promise<Uint8Array[]> {
    return binariesOf(this, this.handle);
  }

  /** @internal */
  get [DESCRIPTION](): string {
    return 'a ProgramObject';
  }
}

function releaser(engine: Engine, handle: Handle, members: readonly Member[]): () => void {
  const letGo = engine.keep(...members.map((member) => member.handle));
  return () => {
    engine.drop(handle);
    letGo();
  };
}
