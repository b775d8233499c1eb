// Chooses how bytes travel between a host array and a buffer.
import type { Context } from '../context';
import type { Submission } from '../queue/submission';
import { Address } from '../runtime/call';
import type { Completion } from '../runtime/completion';
import { allocateHost, copyHost } from '../runtime/host-memory';
import type { Store } from './allocation';
import { ChunkedTransfer, labelOf, MappedTransfer } from './large-transfer';
import { PinnedArray } from './pinned-array';

/** A transfer as a caller asks for it. */
export interface Transfer {
  readonly allocation: Store;
  /** In bytes. */
  readonly offset: number;
  readonly host: Uint8Array;
  readonly toHost: boolean;
  /** Whether `host` was allocated for this read. */
  readonly fresh?: boolean;
  /** Whether the caller may stop waiting, after which `host` must be left alone. */
  readonly abortable?: boolean;
  /** Whether the caller blocks until the end, so that `host` cannot be taken away. */
  readonly blocking?: boolean;
}

/** Memory for a read that fills all of it before anyone sees it, so that clearing a large one would be wasted. */
export function resultMemory(bytes: number): ArrayBuffer {
  return bytes < 2 ** 16 ? new ArrayBuffer(bytes) : Buffer.allocUnsafeSlow(bytes).buffer;
}

/** Queues a transfer. The host array is in use until the completion ends. */
export function transfer(submission: Submission, request: Transfer): Completion {
  const { context } = submission.queue;
  const { allocation, offset, host, toHost } = request;
  const bytes = host.length;
  if (bytes === 0) {
    submission.mark();
    return submission.completion();
  }
  const { small, chunks } = context.staging;
  const isLastUse = (): boolean => allocation.usage.endsWith(submission);

  // The device cannot be called off a pinned array, so a transfer that may be aborted is staged.
  const pinned = request.abortable ? undefined : PinnedArray.addressOf(context, host);
  const address = pinned ?? takeSmall(context, bytes);
  if (address) {
    if (!pinned && !toHost) copyHost(context.engine, address, host, 0, bytes, false);
    sendWhole(submission, request, address, true);
    if (pinned) return submission.completion();
    return submission.completion({
      deliver: () => toHost && copyHost(context.engine, address, host, 0, bytes, true),
      abandon: () => (toHost || isLastUse()) && submission.withdraw(),
      cleanup: () => small.give(address, bytes),
    });
  }

  const overwrites = !toHost && request.blocking === true && bytes === allocation.bytes;
  const memory = allocation.acquire(submission, toHost ? 'read' : overwrites ? 'overwrite' : 'write');
  const span = { memory, offset, host, toHost, fresh: request.fresh ?? false };
  return submission.completion(
    chunks
      ? new ChunkedTransfer(submission, span, isLastUse).send(chunks)
      : new MappedTransfer(submission, span, isLastUse).send(),
  );
}

/** Queues a write from a copy of the host array that is made now, without waiting for the device. */
export function writeFromCopy(
  submission: Submission,
  allocation: Store,
  offset: number,
  host: Uint8Array,
): void {
  const { context } = submission.queue;
  const { engine } = context;
  const bytes = host.length;
  const staged = takeSmall(context, bytes);
  const address = staged ?? new Address(allocateHost(engine, bytes), 0);
  copyHost(engine, address, host, 0, bytes, false);
  sendWhole(submission, { allocation, offset, host, toHost: false }, address, false);
  if (!staged) return engine.dropNow(address.handle);
  const { small } = context.staging;
  submission.lane.when(submission.ticket, { reached: () => small.give(staged, bytes) });
}

function takeSmall({ staging, engine }: Context, bytes: number): Address | undefined {
  if (bytes > staging.smallLimit) return undefined;
  return staging.small.take(bytes) ?? (engine.poll() ? staging.small.take(bytes) : undefined);
}

function sendWhole(submission: Submission, request: Transfer, address: Address, watched: boolean): void {
  const { allocation, offset, host, toHost } = request;
  const initialises = !toHost && !request.abortable && allocation.canInitialise(submission, host.length);
  const memory = allocation.acquire(submission, toHost ? 'read' : initialises ? 'overwrite' : 'write');
  const name = toHost ? 'clEnqueueReadBuffer' : 'clEnqueueWriteBuffer';
  submission.call(labelOf(toHost), name, [memory, false, offset, host.length, address], watched);
  if (initialises) allocation.initialisedBy(submission);
}
