// Chooses how bytes travel between a host array and a buffer or an image.
import type { Context } from '../context';
import type { Submission } from '../queue/submission';
import { Address } from '../runtime/call';
import type { Completion } from '../runtime/completion';
import { allocateHost } from '../runtime/host-memory';
import type { Store } from './allocation';
import { ChunkedTransfer, InPlaceTransfer, MappedTransfer } from './large-transfer';
import { PinnedArray } from './pinned-array';
import type { Route } from './route';

/** A transfer as a caller asks for it. */
export interface Transfer {
  readonly store: Store;
  readonly route: Route;
  readonly host: Uint8Array;
  /** Whether `host` was allocated for this read. */
  readonly fresh?: boolean;
  /** Whether the caller may stop waiting, after which `host` must be left alone. */
  readonly abortable?: boolean;
  /** Whether the caller blocks until the end, so that `host` cannot be taken away. */
  readonly blocking?: boolean;
}

/** The largest transfer that is copied within its call. It takes about 0.1 ms. */
const AT_ONCE = 2 ** 20;

/** Memory for a read that fills all of it before anyone sees it, so that clearing a large one would be wasted. */
export function resultMemory(bytes: number): ArrayBuffer {
  return bytes < 2 ** 16 ? new ArrayBuffer(bytes) : Buffer.allocUnsafeSlow(bytes).buffer;
}

/** Queues a transfer. The host array is in use until the completion ends. */
export function transfer(submission: Submission, request: Transfer): Completion {
  const { context } = submission.queue;
  const { store, route, host } = request;
  const { bytes, toHost } = route;
  if (bytes === 0) {
    submission.mark();
    return submission.completion();
  }
  const { small, chunks } = context.staging;
  if (bytes <= AT_ONCE && copiedNow(submission, request)) return submission.completion();
  const isLastUse = (): boolean => store.usage.endsWith(submission);

  // The device cannot be called off a pinned array, so a transfer that may be aborted is staged.
  const pinned = request.abortable || !route.packed ? undefined : PinnedArray.addressOf(context, host);
  const address = pinned ?? takeSmall(context, bytes);
  if (address) {
    if (!pinned && !toHost) route.copy(context.engine, address, host, 0, bytes);
    sendWhole(submission, request, address, true);
    if (pinned) return submission.completion();
    return submission.completion({
      deliver: () => toHost && route.copy(context.engine, address, host, 0, bytes),
      abandon: () => (toHost || isLastUse()) && submission.withdraw(),
      cleanup: () => small.give(address, bytes),
    });
  }

  const overwrites = !toHost && request.blocking === true && bytes === store.bytes;
  const memory = store.acquire(submission, toHost ? 'read' : overwrites ? 'overwrite' : 'write');
  const span = { memory, route, host, fresh: request.fresh ?? false };
  const inPlace = submission.stopwatch ? undefined : route.inPlace(store);
  if (inPlace)
    return submission.completion(new InPlaceTransfer(submission, span, isLastUse).send(store.root, inPlace));
  return submission.completion(
    chunks
      ? new ChunkedTransfer(submission, span, isLastUse).send(chunks)
      : new MappedTransfer(submission, span, isLastUse).send(),
  );
}

/** Queues a write from a copy of the host array that is made now, without waiting for the device. */
export function writeFromCopy(submission: Submission, store: Store, route: Route, host: Uint8Array): void {
  const { context } = submission.queue;
  const { engine } = context;
  const { bytes } = route;
  const staged = takeSmall(context, bytes);
  const address = staged ?? new Address(allocateHost(engine, bytes), 0);
  route.copy(engine, address, host, 0, bytes);
  sendWhole(submission, { store, route, host }, address, false);
  if (!staged) return engine.dropNow(address.handle);
  const { small } = context.staging;
  submission.lane.when(submission.ticket, { reached: () => small.give(staged, bytes) });
}

/** Makes a transfer at once, if the memory is the host's own and nothing comes before it. */
function copiedNow(submission: Submission, { store, route, host }: Transfer): boolean {
  const address = route.inPlace(store);
  if (!address || !submission.certain || submission.markedByDriver) return false;
  const { lane } = submission;
  if (lane.done < lane.ticket) lane.engine.poll();
  if (lane.done < lane.ticket || !store.usage.freeFor(lane) || store.root.guarded) return false;
  route.copy(lane.engine, address, host, 0, route.bytes);
  store.acquire(submission, route.toHost ? 'read' : 'write');
  // The promise settles in a later turn, so that a loop of transfers cannot starve the event loop.
  submission.mark(route.plainCommand);
  return true;
}

function takeSmall({ staging, engine }: Context, bytes: number): Address | undefined {
  if (bytes > staging.smallLimit) return undefined;
  return staging.small.take(bytes) ?? (engine.poll() ? staging.small.take(bytes) : undefined);
}

function sendWhole(submission: Submission, request: Transfer, address: Address, watched: boolean): void {
  const { store, route } = request;
  const { bytes, toHost } = route;
  const initialises = !toHost && !request.abortable && store.canInitialise(submission, bytes);
  const memory = store.acquire(submission, toHost ? 'read' : initialises ? 'overwrite' : 'write');
  const [name, args] = route.command(memory, 0, bytes, address);
  submission.call(route.label, name, args, watched);
  if (initialises) store.initialisedBy(submission);
}
