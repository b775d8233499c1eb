// How native threads reach JavaScript, and the hold that pending work has on the event loop.
import { addon, listeners } from './addon';
import { nextId } from './call';
import { watchSignals } from './signals';

const bells = new Set<() => void>();
let holds = 0;

listeners.set(0, () => bells.forEach((bell) => bell()));

/** Adds or removes a reason to keep the process alive. */
export function holdLoop(change: 1 | -1): void {
  holds += change;
  if (holds === (change > 0 ? 1 : 0)) addon().keepAlive(change > 0);
}

/** Runs a native job on a thread of its own, never on libuv's pool. */
export function runJob<T>(start: (job: number) => void): Promise<T> {
  return new Promise((resolve) => {
    const id = nextId();
    const mendSignals = watchSignals();
    start(id);
    holdLoop(1);
    listeners.set(id, (result) => {
      listeners.delete(id);
      mendSignals();
      holdLoop(-1);
      resolve(result as T);
    });
  });
}

/** Calls `bell` whenever an engine rings, until the returned function is called. */
export function onRing(bell: () => void): () => void {
  bells.add(bell);
  return () => bells.delete(bell);
}
