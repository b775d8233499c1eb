import type { Submission } from '../queue/submission';
import type { Store } from './allocation';
import { writeFromCopy } from './transfer';

/** The longest pattern that `clEnqueueFillBuffer` takes. Its length must be a power of two. */
const LONGEST_PATTERN = 128;
const LABEL = 'Filling a buffer';

/** Queues the commands that repeat `element` over `bytes` bytes from `offset`. */
export function fill(
  submission: Submission,
  allocation: Store,
  offset: number,
  bytes: number,
  element: Uint8Array,
): void {
  const pattern = shortestPattern(element);
  if (pattern) {
    const initialises = allocation.canInitialise(submission, bytes);
    const memory = allocation.acquire(submission, initialises ? 'overwrite' : 'write');
    submission.call(LABEL, 'clEnqueueFillBuffer', [memory, pattern, pattern.length, offset, bytes], false);
    if (initialises) allocation.initialisedBy(submission);
    return;
  }
  // Any other element is written once, and then doubled.
  writeFromCopy(submission, allocation, offset, element);
  const memory = allocation.acquire(submission, 'write');
  for (let done = element.length; done < bytes; done *= 2) {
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
