// The native signal guard puts back the handlers that it saw when a job began. Where the application has changed its
// listeners since then and a driver has overwritten that change, those are the wrong ones.

const listened = (): string[] =>
  process.eventNames().filter((name): name is string => typeof name === 'string' && /^SIG[A-Z]/.test(name));

/** Call as a job begins. The returned function, called at its end, has Node install its handlers again where they changed. */
export function watchSignals(): () => void {
  const before = listened();
  return () => {
    const after = listened();
    for (const name of new Set([...before, ...after])) {
      if (before.includes(name) !== after.includes(name)) reinstall(name);
    }
  };
}

/** Node touches a signal's handler only when it gains its first listener or loses its last. */
function reinstall(name: string): void {
  const events: NodeJS.EventEmitter = process;
  const listeners = events.rawListeners(name) as (() => void)[];
  if (listeners.length === 0) events.on(name, () => {});
  events.removeAllListeners(name);
  for (const listener of listeners) events.on(name, listener);
}
