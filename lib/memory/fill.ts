import type { Submission } from '../queue/submission';
import type { Handle } from '../runtime/call';
import type { Store } from './allocation';
import { Route } from './route';
import { writeFromCopy } from './transfer';

/** The longest pattern that `clEnqueueFillBuffer` takes. Its length must be a power of two. */
const LONGEST_PATTERN = 128;
const LABEL = 'Filling a buffer';

/** Queues the commands that repeat `element` over `bytes` bytes from `offset`. */
export function fill(
  submission: Submission,
  store: Store,
  offset: number,
  bytes: number,
  element: Uint8Array,
): void {
  const pattern = shortestPattern(element);
  if (pattern) {
    const initialises = store.canInitialise(submission, bytes);
    const memory = store.acquire(submission, initialises ? 'overwrite' : 'write');
    submission.call(LABEL, 'clEnqueueFillBuffer', [memory, pattern, pattern.length, offset, bytes], false);
    if (initialises) store.initialisedBy(submission);
    return;
  }
  // Any other element is written once, and then doubled.
  writeFromCopy(submission, store, new Route(false, offset, element.length), element);
  repeat(submission, store.acquire(submission, 'write'), offset, bytes, element.length);
}

/** Queues the copies that repeat the `first` bytes from `offset` over `bytes` bytes. */
export function repeat(
  submission: Submission,
  memory: Handle,
  offset: number,
  bytes: number,
  first: number,
): void {
  for (let done = first; done < bytes; done *= 2) {
    submission.call(
      LABEL,
      'clEnqueueCopyBuffer',
      [memory, memory, offset, offset + done, Math.min(done, bytes - done)],
      false,
    );
  }
}

/** A pattern that a driver accepts and that repeats to give `element`, if there is one. Four bytes fill fastest. */
function shortestPattern(element: Uint8Array): Uint8Array | undefined {
  for (const length of [4, 2, 1, 8, 16, 32, 64, LONGEST_PATTERN]) {
    if (element.length % length === 0 && element.every((byte, i) => byte === element[i % length])) {
      return element.subarray(0, length);
    }
  }
  return undefined;
}
