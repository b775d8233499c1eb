import type { Context } from '../context';
import type { Handle } from '../runtime/call';
import { Completion } from '../runtime/completion';
import type { Fetch } from '../runtime/info';
import type { FunctionName } from '../spec/functions';

/** The driver's pointer for a handle, once the submit thread has made its object. That never waits for a device. */
export function pointerOf({ engine }: Context, handle: Handle): bigint {
  if (engine.pointer(handle) === 0n) new Completion(engine.control, engine.control.ticket).wait('A query');
  return engine.pointer(handle);
}

/** Asks `query` about the object that `handleOf` gives. */
export function asking(context: Context, query: FunctionName, handleOf: () => Handle): Fetch {
  return (code) => {
    const handle = handleOf();
    pointerOf(context, handle);
    return context.engine.query(query, [handle, code]);
  };
}
