// Copies on the device.
import { type CommandOptions, submitTo } from '../queue/command-queue';
import type { QueueEvent } from '../queue/event';
import type { Submission } from '../queue/submission';
import type { Handle } from '../runtime/call';
import type { Store } from './allocation';
import type { MemoryObject } from './memory-object';

/** Queues a command that reads `source` and writes `bytes` of `target`. `send` is given their handles. */
export function copyBetween(
  submission: Submission,
  source: Store,
  target: Store,
  bytes: number,
  send: (source: Handle, target: Handle) => unknown,
): QueueEvent {
  if (bytes === 0) {
    submission.mark();
    return submission.event();
  }
  const from = source.acquire(submission, 'read');
  const initialises = target.canInitialise(submission, bytes);
  send(from, target.acquire(submission, initialises ? 'overwrite' : 'write'));
  if (initialises) target.initialisedBy(submission);
  return submission.event();
}

/**
 * The stores that a copy between two buffers names, and where each buffer starts in its store. OpenCL leaves
 * a copy between a buffer and its own sub-buffer undefined, so views of one allocation use the whole.
 */
export function endsOf(
  { store: a }: MemoryObject,
  { store: b }: MemoryObject,
): [Store, Store, number, number] {
  return a !== b && a.root === b.root ? [a.root, a.root, a.start, b.start] : [a, b, 0, 0];
}

/** The error for a copy onto its own source. */
export function overlapping(caller: string): RangeError {
  return new RangeError(`The source and target ranges of ${caller} overlap; copy through a second buffer`);
}

/** Queues a copy of `bytes` from one byte offset to another. */
export function copy(
  source: MemoryObject,
  target: MemoryObject,
  from: number,
  to: number,
  bytes: number,
  options: CommandOptions,
): QueueEvent {
  const [a, b, aStart, bStart] = endsOf(source, target);
  if (a === b && Math.abs(aStart + from - bStart - to) < bytes) throw overlapping('copyTo()');
  const submission = submitTo(source.context, options);
  return copyBetween(submission, a, b, bytes, (...handles) =>
    submission.call(
      'Copying a buffer',
      'clEnqueueCopyBuffer',
      [...handles, aStart + from, bStart + to, bytes],
      false,
    ),
  );
}
