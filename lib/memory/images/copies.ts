// Fills and copies of images, on the device.
import { wrongType } from '../../errors/misuse';
import { submitTo } from '../../queue/command-queue';
import type { QueueEvent } from '../../queue/event';
import type { Submission } from '../../queue/submission';
import type { Handle } from '../../runtime/call';
import type { Store } from '../allocation';
import { type Triple, volume } from '../box';
import { shapeOf } from '../box-transfer';
import { DeviceBuffer } from '../buffer';
import { copyBetween, overlapping } from '../copy';
import { repeat } from '../fill';
import type { Command } from '../route';
import { channelLayout, encodeColor, type ImageFormat } from './format';
import type { DeviceImage } from './image';
import type { ImageBufferOptions, ImageCopyOptions, ImageFillOptions } from './options';
import { countPixels, Pixels } from './pixels';

const KEYS = ['origin', 'size', 'queue', 'waitFor'];
const FILLING = 'Filling an image';
/** An origin and a region. */
const ONE_PIXEL = [
  [0, 0, 0],
  [1, 1, 1],
];

/** Returns `buffer` if it is usable in the image's context, and its lanes are the image's channels. */
export function checkPixelBuffer(
  { context, format }: { context: DeviceImage['context']; format: ImageFormat },
  subject: string,
  buffer: unknown,
): DeviceBuffer {
  const { name } = channelLayout(format);
  if (!(buffer instanceof DeviceBuffer) || buffer.layout.scalar !== name) {
    throw wrongType(
      subject,
      `a DeviceBuffer of ${name} or its vectors, for ${format.channelType} pixels`,
      buffer,
    );
  }
  buffer.checkUsable(context, subject);
  return buffer as DeviceBuffer;
}

export function fillImage(image: DeviceImage, color: unknown, options: ImageFillOptions): QueueEvent {
  image.check('fill()', options, KEYS);
  const value = encodeColor(image.format, color);
  const pixels = new Pixels(image, options);
  const submission = submitTo(image.context, options, [image]);
  const bytes = volume(shapeOf(pixels));
  if (bytes === 0) return image.nothing(submission);
  const { store, at } = endOf(image, pixels);
  if (typeof at === 'number') {
    // The driver converts the colour in an image of one pixel, since PoCL 3 crashes filling an image over a buffer.
    const sample = image.context.createImage({ width: 1, ...image.format, uninitialized: true });
    const [pixel, memory] = [sample.store, store].map((each) => each.acquire(submission, 'write'));
    submission.call(FILLING, 'clEnqueueFillImage', [pixel!, value, ...ONE_PIXEL], false);
    submission.call(FILLING, 'clEnqueueCopyImageToBuffer', [pixel!, memory!, ...ONE_PIXEL, at], false);
    repeat(submission, memory!, at, bytes, pixels.elementBytes);
    sample.dispose();
  } else {
    const initialises = store.canInitialise(submission, bytes);
    const memory = store.acquire(submission, initialises ? 'overwrite' : 'write');
    submission.call(FILLING, 'clEnqueueFillImage', [memory, value, at, pixels.size], false);
    if (initialises) store.initialisedBy(submission);
  }
  countPixels(submission, pixels);
  return submission.event();
}

/** One side of a copy: a corner in an image, or a byte offset in a buffer. */
interface End {
  readonly store: Store;
  readonly at: Triple | number;
  /** The image's format, if it is a 1D array. */
  readonly layered?: ImageFormat;
}

/** A 1D image over a buffer is copied as that buffer, since PoCL 3 cannot copy between two such images. */
function endOf({ type, store, format }: DeviceImage, { origin, elementBytes }: Pixels): End {
  return type === '1d-buffer' && store !== store.root
    ? { store: store.root, at: store.start + origin[0] * elementBytes }
    : { store, at: origin, layered: type === '1d-array' ? format : undefined };
}

function overlap(a: End, b: End, size: Triple, bytes: number): boolean {
  if (a.store.root !== b.store.root) return false;
  const [from, to] = [a.at, b.at];
  if (a.store !== b.store) return true;
  if (typeof from === 'number' || typeof to === 'number') return Math.abs(Number(from) - Number(to)) < bytes;
  return size.every((length, axis) => Math.abs(from[axis]! - to[axis]!) < length);
}

function command(from: End['at'], to: End['at'], size: Triple, bytes: number): Command {
  if (typeof to === 'number') {
    return typeof from === 'number'
      ? ['clEnqueueCopyBuffer', [from, to, bytes]]
      : ['clEnqueueCopyImageToBuffer', [from, size, to]];
  }
  return [typeof from === 'number' ? 'clEnqueueCopyBufferToImage' : 'clEnqueueCopyImage', [from, to, size]];
}

function send(caller: string, submission: Submission, from: End, to: End, pixels: Pixels): QueueEvent {
  const bytes = volume(shapeOf(pixels));
  if (bytes > 0 && overlap(from, to, pixels.size, bytes)) throw overlapping(caller);
  const [width, layers] = pixels.size;
  // NVIDIA copies between a 1D array and anything else only at the first layer, so each passes through such a one.
  const format = bytes > 0 && !from.layered !== !to.layered && (from.layered ?? to.layered);
  const row = format
    ? submission.queue.context.createImage({ width, layers: 1, ...format, uninitialized: true })
    : undefined;
  const event = copyBetween(submission, from.store, to.store, bytes, (source, target) => {
    const copy = (handles: Handle[], [name, args]: Command): number =>
      submission.call('Copying an image', name, [...handles, ...args], false);
    if (row) {
      const [between, rowBytes] = [row.store.acquire(submission, 'write'), bytes / layers];
      const rowOf = (at: End['at'], layer: number): End['at'] =>
        typeof at === 'number' ? at + layer * rowBytes : [at[0], at[1] + layer, at[2]];
      for (let layer = 0; layer < layers; layer++) {
        copy([source, between], command(rowOf(from.at, layer), [0, 0, 0], [width, 1, 1], rowBytes));
        copy([between, target], command([0, 0, 0], rowOf(to.at, layer), [width, 1, 1], rowBytes));
      }
    } else {
      copy([source, target], command(from.at, to.at, pixels.size, bytes));
    }
    countPixels(submission, pixels);
  });
  row?.dispose();
  return event;
}

export function copyImage(source: DeviceImage, target: DeviceImage, options: ImageCopyOptions): QueueEvent {
  source.check('copyTo()', options, [...KEYS, 'targetOrigin']);
  const subject = 'The target of copyTo()';
  const { order, channelType } = source.format;
  if (target.format.order !== order || target.format.channelType !== channelType) {
    throw wrongType(subject, `an image of ${order} ${channelType}`, target);
  }
  target.checkUsable(source.context, subject);
  const from = new Pixels(source, options);
  const to = new Pixels(target, { origin: options.targetOrigin }, 'targetOrigin', from.size);
  const submission = submitTo(source.context, options, [target]);
  return send('copyTo()', submission, endOf(source, from), endOf(target, to), from);
}

/** Queues a copy from an image to a buffer, or with `inward` from a buffer to an image. */
export function copyWithBuffer(
  image: DeviceImage,
  given: unknown,
  inward: boolean,
  options: ImageBufferOptions,
): QueueEvent {
  const caller = inward ? 'copyFrom()' : 'copyTo()';
  image.check(caller, options, [...KEYS, 'offset']);
  const buffer = checkPixelBuffer(image, `The ${inward ? 'source' : 'target'} of ${caller}`, given);
  const pixels = new Pixels(image, options);
  const length = Math.ceil(volume(shapeOf(pixels)) / buffer.layout.size);
  const [offset] = buffer.range(caller, { offset: options.offset, length });
  const inBuffer = { store: buffer.store.root, at: buffer.store.start + offset };
  const submission = submitTo(image.context, options, [inward ? image : buffer]);
  const inImage = endOf(image, pixels);
  return inward
    ? send(caller, submission, inBuffer, inImage, pixels)
    : send(caller, submission, inImage, inBuffer, pixels);
}
