import { setImmediate } from 'node:timers/promises';
import type { BuildOptions, HostArray, Real } from 'opencl-ts';
import { checkOptions, DESCRIPTION, wrongType } from '../errors/misuse';
import { canonical } from '../stored/files';
import { checkAborted } from '../tune/options';
import { codeOf, type Source, textOf } from '../tune/source';
import { bytesOf } from '../tune/compare';
import { isStruct, isStructArray } from './arguments';
import type { DevicePool } from './device-pool';
import { execute, JOB_KEYS, unlessAborted } from './execute';
import type { IndexRange, Job, Outputs, ReduceJob } from './job';
import { type Member, onEach } from './member';
import { overlay, Plan, type Task } from './plan';
import type { Built } from './runner';
import { encode } from './wire';

/** A program on every device of a pool, from {@link DevicePool.build}. */
export class PoolProgram implements Disposable {
  /** @internal The devices on which it builds. */
  members: readonly Member[] = [];
  private readonly variants = new Map<Member, Map<string, Promise<Built & { id: number }>>>();
  private readonly ids: number[] = [];
  private readonly release: () => void;
  private ended = false;

  private constructor(
    /** The pool that it was built in. */
    readonly pool: DevicePool,
    /** @internal */
    readonly source: Source,
    /** The options that it was built with, before each device's settings. */
    readonly options: BuildOptions,
  ) {
    this.release = pool.own(this, this.ids);
  }

  /** @internal */
  static async build(pool: DevicePool, source: Source, given: BuildOptions): Promise<PoolProgram> {
    pool.checkAlive();
    if (typeof given !== 'object' || given === null)
      throw wrongType('The options of build', 'an object', given);
    const { signal, ...options } = overlay(given, { defines: {} });
    checkAborted(signal);
    const program = new PoolProgram(pool, source, {
      ...options,
      precision: await precisionOf(pool, source, options),
    });
    const building = onEach(
      pool.members,
      (member) => program.variant(member, overlay(program.options, member.entry)),
      (member, error) => pool.warn(member.failure(error, 'is left out of a program')),
    );
    try {
      program.members = [...(await unlessAborted(building, signal)).keys()];
      return program;
    } catch (error) {
      void building.catch(() => {}).then(program.release);
      throw error;
    }
  }

  /** What the type `real` is on every device: the element type for its arrays. */
  get real(): Real | undefined {
    return this.options.precision && (this.options.precision === 'double' ? 'double' : 'float');
  }

  /** Runs a kernel over a range, and resolves to each `output()` argument with its chunks joined in order. */
  async map<R extends IndexRange, Args extends object>(
    kernel: string,
    job: Job<R, Args>,
  ): Promise<Outputs<Args>> {
    checkOptions('map()', job, JOB_KEYS);
    type Parts = Record<string, HostArray>[];
    const reduce = (parts: Parts, { outputs }: { outputs: object }): Parts => {
      parts.push(outputs as Parts[number]);
      return parts;
    };
    const parts = await execute(this, 'map', kernel, {
      ...(job as unknown as Job<IndexRange, object>),
      initial: [],
      reduce,
    });
    if (parts.length === 0) parts.push(await this.emptyOutputs(kernel, job));
    const joined: Record<string, HostArray> = {};
    for (const name of Object.keys(parts[0]!)) joined[name] = await join(parts.map((part) => part[name]!));
    return joined as Outputs<Args>;
  }

  /** Runs a kernel over a range, folds the chunks' outputs into a state in order, and resolves to that state. */
  async reduce<R extends IndexRange, Args extends object, State>(
    kernel: string,
    job: ReduceJob<R, Args, State>,
  ): Promise<State> {
    checkOptions('reduce()', job, [...JOB_KEYS, 'initial', 'reduce', 'until']);
    return execute(this, 'reduce', kernel, job as unknown as ReduceJob<IndexRange, object, State>);
  }

  /** Whether this program, or its pool, has been disposed. */
  get disposed(): boolean {
    return this.ended || this.pool.disposed;
  }

  /** Frees the program on every device. A job that still needs it fails. */
  dispose(): void {
    if (!this.disposed) this.release();
    this.ended = true;
  }

  /** Called by `using`; the same as {@link dispose}. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  checkAlive(): void {
    this.pool.checkAlive();
    if (this.ended) throw new TypeError('Cannot use a PoolProgram that has been disposed');
  }

  /** @internal The program on one device under these options, built at first use. */
  variant(member: Member, options: BuildOptions): Promise<Built & { id: number }> {
    this.checkAlive();
    const built = this.variants.get(member) ?? new Map<string, Promise<Built & { id: number }>>();
    this.variants.set(member, built);
    const key = canonical(encode(options));
    if (!built.has(key)) {
      const id = this.pool.nextId();
      this.ids.push(id);
      built.set(
        key,
        member.call('build', id, this.source, options).then((facts) => ({ ...facts, id })),
      );
    }
    return built.get(key)!;
  }

  /** @internal The digest of the program as its code asks for it, which no device or configuration changes. */
  async identity(): Promise<string> {
    const digests = this.members.map(async (member) => (await this.variant(member, this.options)).digest);
    return Promise.any(digests).catch(async () =>
      canonical(encode([await textOf(this.source), this.options])),
    );
  }

  /** @internal */
  get [DESCRIPTION](): string {
    return 'a PoolProgram';
  }

  /** A launch of no work-items tells the outputs' types. */
  private async emptyOutputs<R extends IndexRange>(
    kernel: string,
    job: Job<R, object>,
  ): Promise<Record<string, HostArray>> {
    const start = [job.range].flat()[0];
    const args: Task['args'] = (chunk) => job.args({ ...chunk, start } as Parameters<typeof job.args>[0]);
    const task = { ...(job as object), program: this, kernel, start: 0n, end: 0n, launchTime: 1, args };
    const plan = await Plan.make(
      task,
      this.members.find(({ device }) => !device.error)!,
    );
    return (await plan.run(0n, 0)).outputs;
  }
}

/** One precision for all devices, so that their outputs can be joined. A program that fixes its own keeps it. */
async function precisionOf(
  pool: DevicePool,
  source: Source,
  options: BuildOptions,
): Promise<BuildOptions['precision']> {
  let { precision } = options;
  const configured = pool.configuration?.precision;
  if (precision === 'best') precision = configured ?? precision;
  if (precision === undefined && configured) {
    const code = codeOf(await textOf(source));
    const declared =
      /\b(typedef\s[\w\s]{1,99}|define\s+)real\b/.test(code) || 'real' in (options.defines ?? {});
    if (/\breal\d*\b/.test(code) && !declared) precision = configured;
  }
  if (precision !== 'best') return precision;
  return pool.devices.every(({ fp64, error }) => fp64 || error) ? 'double' : 'single';
}

/** Bytes copied between turns of the event loop. */
const JOIN_SLICE = 2 ** 21;

async function join(parts: readonly HostArray[]): Promise<HostArray> {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const first = parts[0]!;
  const whole =
    isStructArray(first) && isStruct(first.type)
      ? first.type.array(length)
      : new (first.constructor as new (length: number) => HostArray)(length);
  let [at, paused] = [0, 0];
  for (const bytes of parts.map(bytesOf)) {
    for (let from = 0; from < bytes.length; from += JOIN_SLICE) {
      const slice = bytes.subarray(from, from + JOIN_SLICE);
      new Uint8Array(whole.buffer, at, slice.length).set(slice);
      at += slice.length;
      if (at - paused >= JOIN_SLICE) paused = await setImmediate(at);
    }
  }
  return whole;
}
