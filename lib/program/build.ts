import type { Context } from '../context';
import { BuildError } from '../errors/build-error';
import { wrongType } from '../errors/misuse';
import type { Handle } from '../runtime/call';
import { onAbort } from '../runtime/completion';
import { toParameter } from '../types/parameter';
import { cacheKey, type Entry, readEntry, writeEntry } from './cache';
import { Compiler } from './compiler';
import { diagnose } from './locate';
import { type BuildOptions, checkBuildOptions, flagsOf, toPath } from './options';
import { Program } from './program';
import { readSignatures } from './signatures';
import { SourceFile } from './source-file';
import { takeTurn } from './turns';
import { prepareUnit, type Unit } from './unit';

/** A built program's driver objects, and what is known of them. */
interface Made extends Omit<Entry, 'binaries'> {
  readonly program: Handle;
  readonly kernels: ReadonlyMap<string, Handle>;
  readonly fromCache: boolean;
}

/** Builds source text for every device of a context. */
export async function buildProgram(
  context: Context,
  source: string,
  options: BuildOptions = {},
): Promise<Program> {
  if (typeof source !== 'string') throw wrongType('The source of a program', 'a string of OpenCL C', source);
  if (/^[^\n;{}#*]{1,1000}\.(cl|ocl|h)$/i.test(source) && !source.startsWith('//')) {
    throw wrongType('The source of a program', 'OpenCL C (for a file, use buildFile)', source);
  }
  const checked = checkBuildOptions(options);
  const load = (): SourceFile => new SourceFile(source, checked.name ?? '<source>');
  return build(context, load, checked, checked.name === undefined ? new Error() : undefined);
}

/** Builds a file for every device of a context. */
export async function buildProgramFile(
  context: Context,
  file: string | URL,
  options: BuildOptions = {},
): Promise<Program> {
  const path = toPath('The file of a program', file);
  return build(context, () => SourceFile.read(path), checkBuildOptions(options));
}

async function build(
  context: Context,
  load: () => SourceFile | Promise<SourceFile>,
  { signal, ...options }: BuildOptions,
  caller?: Error,
): Promise<Program> {
  const compiler = new Compiler(context, signal);
  compiler.checkWanted();
  const finish = async (unit: Unit): Promise<Program> => {
    try {
      const { program, kernels, signatures, logs, fromCache } = await make(compiler, unit, options, caller);
      const parameters = signatures.map(([, records]) =>
        records.map((each) => toParameter(each, unit.structs)),
      );
      const warnings = (await diagnose(unit, logs, caller)).filter(({ severity }) => severity === 'warning');
      const inputs = [...unit.pieces.map(({ text }) => text), ...flagsOf(options)];
      compiler.checkWanted();
      return new Program(
        context,
        compiler.handOver(program),
        signatures.map(([name], at) => [name, compiler.handOver(kernels.get(name)!), parameters[at]!]),
        {
          source: unit.main.text,
          file: unit.main.path,
          options,
          real: unit.real,
          logs,
          warnings,
          fromCache,
          inputs,
        },
      );
    } finally {
      compiler[Symbol.dispose]();
    }
  };
  const built = prepareUnit(load, options, context.devices).then((unit) => takeTurn(() => finish(unit)));
  return untilAborted(built, signal);
}

/** Stops waiting for a build when the signal is aborted. */
export function untilAborted<T>(built: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return built;
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal.reason as Error));
    void built.then(resolve, reject).finally(stopListening);
  });
}

/** PoCL compiles a kernel at its first launch, but all of them when asked for a binary. It has a cache of its own. */
const MOST_KERNELS_ON_POCL = 8;

async function make(compiler: Compiler, unit: Unit, options: BuildOptions, caller?: Error): Promise<Made> {
  compiler.checkWanted();
  const { devices } = compiler.context;
  const key = options.cache === false ? undefined : cacheKey(unit, devices);
  const entry = key === undefined ? undefined : await readEntry(key);
  const restored = entry?.binaries.length && (await restore(compiler, unit, entry).catch(() => undefined));
  if (restored) return restored;

  const { program, status, logs } = await compiler.fromSource(unit.text, unit.flags);
  if (status !== 0) throw new BuildError(status, logs, await diagnose(unit, logs, caller));
  const kernels = await compiler.kernels(program);
  if (entry?.binaries.length === 0) return { ...entry, program, kernels, fromCache: true };
  const signatures = await readSignatures(compiler, unit, kernels);
  const lazy = compiler.onPocl && kernels.size > MOST_KERNELS_ON_POCL;
  if (key !== undefined) {
    await writeEntry(key, async () => ({
      signatures,
      logs,
      binaries: lazy ? [] : await compiler.binaries(program),
    }));
  }
  return { program, kernels, signatures, logs, fromCache: false };
}

async function restore(
  compiler: Compiler,
  unit: Unit,
  { binaries, signatures, logs }: Entry,
): Promise<Made | undefined> {
  const { program, status } = await compiler.fromBinaries(binaries, unit.flags);
  if (status !== 0) return undefined;
  const kernels = await compiler.kernels(program);
  const whole = signatures.every(([name]) => kernels.has(name));
  return whole ? { program, kernels, signatures, logs, fromCache: true } : undefined;
}
