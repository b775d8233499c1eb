// OpenGL's buffers, textures and renderbuffers, which the two APIs take turns to use.
import type { Context } from '../context';
import { checkInteger, checkOptions, wrongType } from '../errors/misuse';
import { OpenCLError } from '../errors/opencl-error';
import { ACCESS_FLAGS, type AccessOptions, rightsOf } from '../memory/access';
import type { Hold, Store } from '../memory/allocation';
import type { DeviceBuffer } from '../memory/buffer';
import { DedicatedAllocation } from '../memory/dedicated';
import { keysOf, requireImages } from '../memory/images/format';
import type { DeviceImage } from '../memory/images/image';
import { MemoryObject } from '../memory/memory-object';
import { type CommandOptions, submitTo } from '../queue/command-queue';
import type { QueueEvent } from '../queue/event';
import type { Submission } from '../queue/submission';
import { Handle, Out } from '../runtime/call';
import { createInfo } from '../runtime/info';
import type { FunctionName } from '../spec/functions';
import { GL_OBJECT_TYPES, GL_TEXTURE_2D, GL_TEXTURE_INFO } from '../spec/gl';
import { type ElementType, layoutOf } from '../types';
import { wrapBuffer, wrapImage } from './foreign-memory';
import { checkSharing } from './gl-context';

/** Options of the calls that import an OpenGL object. */
export type GlImportOptions = Pick<AccessOptions, 'access'>;

/** Options of {@link importGlTexture}. */
export interface GlTextureOptions extends GlImportOptions {
  /** The texture's target, or a cube map's face, as OpenGL numbers it; by default `GL_TEXTURE_2D`. */
  readonly target?: number;
  /** The mipmap level; by default 0. */
  readonly level?: number;
}

/** What {@link glInfo} gives. */
export interface GlInfo {
  /** The kind of OpenGL object. */
  readonly type: keyof typeof GL_OBJECT_TYPES;
  /** Its name in OpenGL. */
  readonly name: number;
  /** A texture's target. */
  readonly textureTarget?: number;
  /** A texture's mipmap level. */
  readonly mipmapLevel?: number;
}

const ACQUIRING = ['Acquiring OpenGL objects', 'clEnqueueAcquireGLObjects'] as const;
const RELEASING = ['Releasing OpenGL objects', 'clEnqueueReleaseGLObjects'] as const;

/** Memory that no command may use while it is OpenGL's turn. */
class GlAllocation extends DedicatedAllocation {
  acquired = false;
  private refused = false;
  private readonly turnOfGl: Hold;
  private readonly queue: Handle;
  private readonly letQueueGo: () => void;

  constructor({ pool, engine, serviceQueue }: Context, bytes: number, handle: Handle) {
    super(pool, bytes, { make: giver(handle), foreign: true });
    this.turnOfGl = { start: 0, end: bytes, shared: false, why: 'belongs to OpenGL; call acquireGl() first' };
    this.hold(this.turnOfGl);
    this.queue = serviceQueue.handle;
    this.letQueueGo = engine.keep(this.queue);
  }

  setAcquired(acquired: boolean): void {
    this.acquired = acquired;
    if (acquired) this.lift(this.turnOfGl);
    else this.hold(this.turnOfGl);
  }

  override failed(error: Error): void {
    this.refused = true;
    super.failed(error);
  }

  /** An object that ends while it is acquired goes back to OpenGL after its last command. */
  protected override giveBack(): void {
    if (this.acquired && !this.refused) {
      const lane = this.pool.engine.openLane();
      const point = { lane, ticket: 0 };
      this.usage.add(point, true);
      point.ticket = lane.call(...RELEASING, [this.queue, 1, [this.made]]);
      lane.close();
    }
    this.letQueueGo();
    super.giveBack();
  }
}

/** Made apart, so that the allocation does not refer to its context. */
const giver = (handle: Handle) => (): Handle => handle;

/** Makes the driver's object on this thread, where the OpenGL context is current. */
function importGl<T>(
  context: Context,
  [kind, name]: readonly [string, number],
  maker: FunctionName,
  options: GlImportOptions,
  args: readonly number[],
  wrap: (handle: Handle, claim: (bytes: number) => Store) => T,
): T {
  checkInteger(`The name of an OpenGL ${kind}`, name, 1, 2 ** 32 - 1);
  const { engine } = context;
  const handle = new Handle();
  const status = engine.attempt(
    maker,
    [context.handle, ACCESS_FLAGS[rightsOf(options).access], ...args, name],
    handle,
  );
  if (status !== 0)
    throw new OpenCLError(
      status,
      `The driver cannot share the OpenGL ${kind} ${name}; it must exist and have storage`,
    );
  try {
    return wrap(handle, (bytes) => new GlAllocation(context, bytes, handle));
  } catch (error) {
    engine.drop(handle);
    throw error;
  }
}

/** A buffer of `type` over the OpenGL buffer with this name. It is OpenGL's until {@link acquireGl}. */
export function importGlBuffer<const T extends ElementType>(
  context: Context,
  name: number,
  type: T,
  options: GlImportOptions = {},
): DeviceBuffer<T> {
  checkSharing('importGlBuffer()', context);
  checkOptions('importGlBuffer()', options, ['access']);
  const layout = layoutOf(type, 'The element type');
  return importGl(context, ['buffer', name], 'clCreateFromGLBuffer', options, [], (handle, claim) =>
    wrapBuffer<T>(context, handle, layout, claim),
  );
}

/** An image over one level of the OpenGL texture with this name. It is OpenGL's until {@link acquireGl}. */
export function importGlTexture(context: Context, name: number, options: GlTextureOptions = {}): DeviceImage {
  checkImages('importGlTexture()', context, options, ['access', 'target', 'level']);
  const target = checkInteger("The option 'target'", options.target ?? GL_TEXTURE_2D, 1, 2 ** 32 - 1);
  const level = checkInteger("The option 'level'", options.level ?? 0, 0, 2 ** 31 - 1);
  return importGl(
    context,
    ['texture', name],
    'clCreateFromGLTexture',
    options,
    [target, level],
    (handle, claim) => wrapImage(context, handle, claim),
  );
}

/** An image over the OpenGL renderbuffer with this name. It is OpenGL's until {@link acquireGl}. */
export function importGlRenderbuffer(
  context: Context,
  name: number,
  options: GlImportOptions = {},
): DeviceImage {
  checkImages('importGlRenderbuffer()', context, options, ['access']);
  return importGl(
    context,
    ['renderbuffer', name],
    'clCreateFromGLRenderbuffer',
    options,
    [],
    (handle, claim) => wrapImage(context, handle, claim),
  );
}

function checkImages(caller: string, context: Context, options: object, keys: readonly string[]): void {
  checkSharing(caller, context);
  requireImages(context, caller);
  checkOptions(caller, options, keys);
}

/**
 * Queues the taking over of OpenGL's objects, which commands can then use on any queue. OpenGL must have finished
 * with them: call `glFinish()` first.
 */
export function acquireGl(
  objects: MemoryObject | readonly MemoryObject[],
  options: Pick<CommandOptions, 'queue'> = {},
): QueueEvent {
  return handOver('acquireGl()', objects, options, true).event();
}

/** Gives objects back to OpenGL, after every command that uses them. OpenGL may use them once the promise has resolved. */
export async function releaseGl(
  objects: MemoryObject | readonly MemoryObject[],
  options: Pick<CommandOptions, 'queue'> = {},
): Promise<void> {
  return handOver('releaseGl()', objects, options, false).completion().promise(undefined);
}

/** Which OpenGL object a buffer or an image is over. */
export function glInfo(object: MemoryObject): GlInfo {
  const { handle } = allocationOf('The argument of glInfo()', object);
  const { engine } = object.context;
  const [code, name] = [new Uint32Array(1), new Uint32Array(1)];
  engine.call('clGetGLObjectInfo', [handle!, new Out(code), new Out(name)]);
  const type = keysOf(GL_OBJECT_TYPES).find((each) => GL_OBJECT_TYPES[each] === code[0])!;
  if (!type.startsWith('texture')) return { type, name: name[0]! };
  const texture = createInfo(GL_TEXTURE_INFO, (query) =>
    engine.query('clGetGLTextureInfo', [handle!, query]),
  );
  return { type, name: name[0]!, ...texture.toJSON() };
}

function allocationOf(subject: string, object: unknown): GlAllocation {
  if (!(object instanceof MemoryObject && object.store.root instanceof GlAllocation))
    throw wrongType(subject, 'a buffer or an image that was imported from OpenGL', object);
  object.checkAlive();
  return object.store.root;
}

function handOver(
  caller: string,
  given: MemoryObject | readonly MemoryObject[],
  options: Pick<CommandOptions, 'queue'>,
  acquiring: boolean,
): Submission {
  checkOptions(caller, options, ['queue']);
  const objects = [given].flat();
  if (objects.length === 0) throw new RangeError(`${caller} needs an object, but was given an empty list`);
  const roots = new Set<GlAllocation>();
  for (const [at, object] of objects.entries()) {
    const subject = `Object ${at + 1} of ${caller}`;
    const root = allocationOf(subject, object);
    if (object.context !== objects[0]!.context) throw new TypeError(`${subject} is of another context`);
    if (root.acquired) root.check(subject, 0, root.bytes);
    if (root.acquired === acquiring)
      throw new TypeError(`${subject} is ${acquiring ? 'acquired already' : 'not acquired'}`);
    roots.add(root);
  }
  const submission = submitTo(objects[0]!.context, options, objects);
  const handles = [...roots].map((root) => root.acquire(submission, 'write'));
  const [label, name] = acquiring ? ACQUIRING : RELEASING;
  submission.call(label, name, [handles.length, handles], !acquiring);
  for (const root of roots) {
    root.setAcquired(acquiring);
    // If the driver refuses, no command may reach memory that is still OpenGL's.
    if (acquiring) root.initialisedBy(submission);
  }
  return submission;
}
