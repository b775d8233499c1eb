// Buffers and images over memory that somebody else allocated.
import type { Context } from '../context';
import { OpenCLError } from '../errors/opencl-error';
import type { Rights } from '../memory/access';
import type { Store } from '../memory/allocation';
import { DeviceBuffer } from '../memory/buffer';
import { decodeFormat, keysOf } from '../memory/images/format';
import { DeviceImage, type ImageShape } from '../memory/images/image';
import type { MemoryInfo } from '../memory/memory-object';
import type { Argument } from '../runtime/call';
import { createInfo } from '../runtime/info';
import { CL_IMAGE_FORMAT, IMAGE_INFO, IMAGE_TYPES } from '../spec/image';
import { MEMORY_INFO } from '../spec/memory';
import { STATUS } from '../spec/status';
import type { ElementType, Layout } from '../types';

/** Gives the store for `bytes` of the memory. It is called last, when nothing can be refused any more. */
type Claim = (bytes: number) => Store;

export function memoryInfo({ engine, device }: Context, memory: Argument): MemoryInfo {
  return createInfo(MEMORY_INFO, (code) => engine.query('clGetMemObjectInfo', [memory, code]), device.info);
}

function rightsIn({ flags }: MemoryInfo): Rights {
  const limit = (read: (typeof flags)[number], write: typeof read): Rights['access'] =>
    flags.includes(read) ? 'read-only' : flags.includes(write) ? 'write-only' : 'read-write';
  return {
    access: limit('readOnly', 'writeOnly'),
    hostAccess: flags.includes('hostNoAccess') ? 'none' : limit('hostReadOnly', 'hostWriteOnly'),
  };
}

export function wrapBuffer<T extends ElementType>(
  context: Context,
  memory: Argument,
  layout: Layout,
  claim: Claim,
): DeviceBuffer<T> {
  const info = memoryInfo(context, memory);
  if (info.type !== 'buffer') throw new TypeError(`The handle is of the type ${info.type}, not a buffer`);
  if (info.size % layout.size !== 0)
    throw new RangeError(`The buffer's ${info.size} bytes are not a whole number of ${layout.name} elements`);
  const rights = rightsIn(info);
  return new DeviceBuffer(context, layout, claim(info.size), rights, false);
}

export function wrapImage(context: Context, memory: Argument, claim: Claim): DeviceImage {
  const info = memoryInfo(context, memory);
  const code = MEMORY_INFO.rows.type[1].oneOf[info.type];
  const type = keysOf(IMAGE_TYPES).find((each) => IMAGE_TYPES[each][0] === code);
  if (!type) throw new TypeError(`The handle is of the type ${info.type}, not an image`);
  const ask = (query: number): Uint8Array | number => context.engine.query('clGetImageInfo', [memory, query]);
  const codes = ask(CL_IMAGE_FORMAT);
  if (typeof codes === 'number') throw new OpenCLError(codes, 'The driver gives no format for the image');
  const [order = 0, channelType = 0] = new Uint32Array(codes.buffer);
  const format = decodeFormat(order, channelType);
  if (!format) {
    const message = `The image has a vendor's format: order 0x${order.toString(16)}, type 0x${channelType.toString(16)}`;
    throw new OpenCLError(STATUS.CL_IMAGE_FORMAT_NOT_SUPPORTED, message);
  }
  const image = createInfo(IMAGE_INFO, ask, context.device.info);
  const size = IMAGE_TYPES[type][1].map((name) => image[name === 'layers' ? 'arraySize' : name]);
  const shape: ImageShape = { type, format, size };
  const rights = rightsIn(info);
  return new DeviceImage(
    context,
    shape,
    claim(size.reduce((a, b) => a * b, image.elementSize)),
    rights,
    false,
  );
}
