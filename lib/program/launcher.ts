import type { Context } from '../context';
import { checkInteger, unknownName, wrongType } from '../errors/misuse';
import { DeviceObject } from '../memory/device-object';
import type { SvmBuffer } from '../memory/svm';
import type { Submission } from '../queue/submission';
import type { Handle } from '../runtime/call';
import { ArgumentKind, Fixup, Header, Launch, Op, Record } from '../runtime/record';
import type { Parameter } from '../types';
import { LaunchLimits, type Range } from './range';
import { checkReached, type SvmArgument, withSvm } from './svm-launch';

/** Where one argument goes in the launch record. */
interface Slot {
  readonly parameter: Parameter;
  readonly subject: string;
  /** The word that holds its kind. Its size and its value follow. */
  readonly word: number;
  /** The word that holds its handle; 0 if it is not an object. */
  readonly target: number;
}

/** The queue and the kernel come before the arguments' fix-ups. */
const LEADING_FIXUPS = 2;

const isObject = ({ kind }: Parameter): boolean => kind !== 'value' && kind !== 'local';
const targetOf = (fixup: number): number => Header.Words + fixup * Fixup.Words + Fixup.Target;

/** Checks and encodes the launches of one kernel, in a record that is laid out once. */
export class Launcher {
  private readonly slots: Slot[] = [];
  private readonly names: readonly string[];
  private readonly record: Record;
  private readonly view: DataView;
  private readonly body: number;
  private readonly label: number;
  private readonly limits: LaunchLimits[];

  constructor(
    private readonly context: Context,
    kernel: Handle,
    private readonly name: string,
    parameters: readonly Parameter[],
    private readonly makeTwin: () => Handle,
  ) {
    const valueBytes = (parameter: Parameter): number =>
      parameter.kind === 'value' ? parameter.layout.size : 8;
    const wordsOf = (parameter: Parameter): number => 2 + Math.ceil(valueBytes(parameter) / 8);
    const fixups = LEADING_FIXUPS + parameters.filter(isObject).length;
    const body = (this.body = Header.Words + fixups * Fixup.Words);
    const length = parameters.reduce((sum, parameter) => sum + wordsOf(parameter), body + Launch.Arguments);
    const record = (this.record = new Record(length));
    this.view = new DataView(record.f64.buffer);
    record.begin(Op.Launch, length, fixups);
    record.setFixup(0, Launch.Queue, 0);
    record.setFixup(1, Launch.Kernel, kernel.id);

    let word = body + Launch.Arguments;
    let fixup = LEADING_FIXUPS;
    for (const parameter of parameters) {
      const subject = `Argument '${parameter.name}' of kernel '${name}'`;
      this.slots.push({
        parameter,
        subject,
        word,
        target: isObject(parameter) ? targetOf(fixup) : 0,
      });
      record.setWord(word, parameter.kind === 'local' ? ArgumentKind.Local : ArgumentKind.Value);
      record.setWord(word + 1, valueBytes(parameter));
      if (isObject(parameter)) record.setFixup(fixup++, word + 2 - body, 0);
      word += wordsOf(parameter);
    }
    // As property keys the names are interned, so that comparing one with a caller's key reads no characters.
    this.names = parameters.map((parameter) => Object.keys({ [parameter.name]: 0 })[0]!);
    this.label = context.engine.label(`Kernel '${name}'`);
    this.limits = context.devices.map((device) => new LaunchLimits(context.engine, kernel, device, name));
  }

  /** The arguments in the kernel's order. Reading them may run a caller's getters, so it comes before all else. */
  gather(args: unknown): readonly unknown[] {
    const { slots } = this;
    if (Array.isArray(args)) {
      if (args.length === slots.length) return args;
      throw new TypeError(
        `Kernel '${this.name}' takes ${slots.length} arguments, but was given ${args.length}: ${this.signature()}`,
      );
    }
    if (typeof args !== 'object' || args === null || args instanceof DeviceObject) {
      throw wrongType(
        `The arguments of kernel '${this.name}'`,
        `an object or an array for ${this.signature()}`,
        args,
      );
    }
    const named = args as { readonly [name: string]: unknown };
    const values = new Array<unknown>(slots.length);
    let count = 0;
    // Callers mostly write the arguments in the kernel's order, and then each is found without a search.
    for (const key in named) {
      const index = this.names[count] === key ? count : this.indexOf(key);
      values[index] = named[key];
      count++;
    }
    if (count === slots.length) return values;
    throw this.missing(values);
  }

  /** Checks everything, and only then sends the launch. */
  send(
    submission: Submission,
    values: readonly unknown[],
    range: Range & { readonly reaches?: unknown },
    watched: boolean,
  ): void {
    const { record, slots, view, context } = this;
    const { queue } = submission;
    const limits = this.limits[queue.device === context.device ? 0 : context.devices.indexOf(queue.device)]!;

    const reached = range.reaches === undefined ? undefined : checkReached(context, range.reaches);
    let localBytes = 0;
    for (let index = 0; index < slots.length; index++) {
      const { parameter, subject, word, target } = slots[index]!;
      const value = values[index];
      if (target !== 0) {
        if (value instanceof DeviceObject && value.fits(parameter, subject))
          value.checkUsable(context, subject);
        else if (value !== null || parameter.kind !== 'pointer')
          throw wrongType(subject, expected(parameter), value);
      } else if (parameter.kind === 'value') {
        parameter.layout.encode(view, (word + 2) * 8, value, subject);
      } else {
        // OpenCL has no local array of length 0.
        const bytes =
          Math.max(1, checkInteger(`${subject} (a count of local elements)`, value)) * parameter.layout.size;
        record.setWord(word + 1, bytes);
        localBytes += bytes;
      }
    }
    if (localBytes > limits.localBytes) throw this.tooMuchLocalMemory(localBytes, limits);
    if (limits.encode(record, this.body, range) === 0) return void submission.mark();

    let pointers: SvmArgument[] | undefined;
    for (let index = 0; index < slots.length; index++) {
      const { parameter, word, target } = slots[index]!;
      if (target === 0) continue;
      const value = values[index] as DeviceObject | null;
      record.f64[target] = value?.acquire(submission, !parameter.readOnly)?.id ?? 0;
      if (value?.svm) (pointers ??= []).push([word, target, value.svm]);
    }
    record.f64[targetOf(0)] = submission.target.id;
    if (pointers || reached?.length) this.sendWithSvm(submission, pointers ?? [], reached ?? [], watched);
    else submission.send(record, this.label, watched);
  }

  /** Whether no later command uses what the launch writes, so that skipping it changes nothing for anyone else. */
  unobserved(submission: Submission, values: readonly unknown[]): boolean {
    return this.slots.every(({ parameter }, index) => {
      const value = values[index];
      return !(value instanceof DeviceObject) || parameter.readOnly || value.lastUsedBy(submission);
    });
  }

  /** A driver's kernel remembers shared memory, and NVIDIA's then crashes on a plain buffer. So a twin takes the launch. */
  private sendWithSvm(
    submission: Submission,
    pointers: readonly SvmArgument[],
    reached: readonly SvmBuffer[],
    watched: boolean,
  ): void {
    for (const buffer of reached) buffer.acquire(submission, true);
    const twin = this.makeTwin();
    const record = withSvm(this.record, pointers, reached);
    record.f64[targetOf(1)] = twin.id;
    submission.send(record, this.label, watched);
    this.context.engine.drop(twin);
  }

  private indexOf(name: string): number {
    const index = this.names.indexOf(name);
    if (index >= 0) return index;
    throw unknownName(`Kernel '${this.name}'`, 'argument', name, this.names);
  }

  private missing(values: readonly unknown[]): TypeError {
    const { subject } = this.slots.find((_, index) => values[index] === undefined)!;
    return new TypeError(`${subject} is missing: it takes ${this.signature()}`);
  }

  private tooMuchLocalMemory(bytes: number, { localBytes, device }: LaunchLimits): RangeError {
    const limit = device.info.localMemSize;
    return new RangeError(
      `Kernel '${this.name}' needs ${bytes + limit - localBytes} bytes of local memory, but the device has ${limit}`,
    );
  }

  private signature(): string {
    return `(${this.slots.map(({ parameter }) => `${parameter.typeName} ${parameter.name}`).join(', ')})`;
  }
}

function expected({ kind, typeName, element, layout }: Parameter): string {
  if (kind === 'image') return `a DeviceImage for the type ${typeName}`;
  if (kind === 'sampler') return 'a Sampler';
  if (kind === 'pipe') return `a Pipe<'${layout.name}'>`;
  if (kind !== 'pointer') return `an object for the type ${typeName}`;
  if (element) return `a DeviceBuffer<'${layout.name}'> or null`;
  if (layout.scalar) return 'a DeviceBuffer or null';
  return `a DeviceBuffer of uchar or of a struct of ${layout.size} bytes (${layout.name}), or null`;
}
