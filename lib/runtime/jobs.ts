// The one channel by which native threads reach JavaScript, and the hold that it has on the event loop.
import { addon } from './addon';
import { nextId } from './call';

const jobs = new Map<number, (result: unknown) => void>();
const bells = new Set<() => void>();
let holds = 0;
let listening = false;

function listen(): void {
  if (listening) return;
  listening = true;
  addon().listen((id, result) => {
    if (id === 0) return bells.forEach((bell) => bell());
    jobs.get(id)?.(result);
    jobs.delete(id);
    holdLoop(-1);
  });
  process.on('exit', (code) => addon().prepareExit(code));
}

/** Adds or removes a reason to keep the process alive. */
export function holdLoop(change: 1 | -1): void {
  holds += change;
  if (holds === (change > 0 ? 1 : 0)) addon().keepAlive(change > 0);
}

/** Runs a native job on a thread of its own, never on libuv's pool. */
export function runJob<T>(start: (job: number) => void): Promise<T> {
  listen();
  return new Promise((resolve) => {
    const id = nextId();
    start(id);
    jobs.set(id, resolve as (result: unknown) => void);
    holdLoop(1);
  });
}

/** Calls `bell` whenever an engine rings, until the returned function is called. */
export function onRing(bell: () => void): () => void {
  listen();
  bells.add(bell);
  return () => bells.delete(bell);
}
