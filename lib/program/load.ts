// Programs from binaries, from SPIR-V and from a device's built-in kernels.
import type { Context } from '../context';
import { missingFeature } from '../errors/missing-feature';
import { unknownName, wrongType } from '../errors/misuse';
import { OpenCLError } from '../errors/opencl-error';
import type { Handle } from '../runtime/call';
import { STATUS } from '../spec/status';
import { assemble, type LoadOptions, planLoad } from './assemble';
import { Compiler } from './compiler';
import { flagsOf } from './options';
import type { Program } from './program';
import { copyOf, openSaved } from './saved';
import { type SpecializationConstants, SpirvModule } from './spirv';

/** Bytes in any of the usual forms. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

/** Options of {@link Context.loadSpirv}. */
export interface SpirvOptions extends LoadOptions {
  /** Values for specialization constants, checked against their types in the module. */
  readonly constants?: SpecializationConstants;
}

/** A copy of the binary for each device, from a list of them or from one for all. */
export function perDevice({ devices }: Context, given: Bytes | readonly Bytes[]): Buffer[] {
  if (!Array.isArray(given)) return new Array<Buffer>(devices.length).fill(copyOf('The binary', given));
  if (given.length === devices.length) return given.map((each) => copyOf('The binary', each));
  throw new RangeError(`The context has ${devices.length} device(s), but was given ${given.length} binaries`);
}

/** Puts binaries in the driver, without building them. */
export async function loadBinaries(compiler: Compiler, binaries: readonly Uint8Array[]): Promise<Handle> {
  try {
    return await compiler.load(binaries);
  } catch (error) {
    if (!(error instanceof OpenCLError)) throw error;
    const names = compiler.context.devices.map(({ name }) => name).join(', ');
    throw new OpenCLError(error.status, `The driver does not take these bytes as a binary for ${names}`);
  }
}

export async function loadBinary(
  context: Context,
  binary: Bytes | readonly Bytes[],
  options: LoadOptions = {},
): Promise<Program> {
  const plan = planLoad('loadBinary()', options);
  const binaries = perDevice(context, binary);
  const saved = openSaved(binaries[0]!, context);
  const compiler = new Compiler(context, plan.signal);
  return assemble(compiler, plan, async () => {
    const program = await loadBinaries(compiler, saved?.binaries ?? binaries);
    const built = await compiler.build(program, saved?.flags ?? flagsOf(plan.options));
    return saved ? { ...built, real: saved.real, signatures: () => saved.signatures } : built;
  });
}

export async function loadSpirv(
  context: Context,
  bytes: Bytes,
  options: SpirvOptions = {},
): Promise<Program> {
  const plan = planLoad('loadSpirv()', options, ['constants']);
  const module = new SpirvModule(copyOf('The SPIR-V module', bytes));
  const constants = module.encode(options.constants ?? {});
  for (const device of context.devices) {
    if (device.features.spirv === 'absent') throw missingFeature('loadSpirv()', 'SPIR-V', device);
    if (!device.info.ilVersion?.some((version) => version >= module.version && version.startsWith('SPIR-V_')))
      throw missingFeature('This module', module.version.replace('_', ' '), device);
    if (!device.platform.atLeast(2, 1)) throw missingFeature('loadSpirv()', 'OpenCL 2.1', device);
    if (constants.length > 0 && !device.platform.atLeast(2, 2))
      throw missingFeature("The option 'constants'", 'OpenCL 2.2', device);
  }
  const compiler = new Compiler(context, plan.signal);
  return assemble(compiler, plan, async () => {
    const program = await compiler.create('clCreateProgramWithIL', [
      context.handle,
      module.bytes,
      module.bytes.length,
    ]);
    for (const [id, value] of constants)
      await context.engine.callLater('clSetProgramSpecializationConstant', [
        program,
        id,
        value.length,
        value,
      ]);
    return compiler.build(program, flagsOf(plan.options));
  });
}

export async function loadBuiltIn(
  context: Context,
  names: string | readonly string[],
  options: LoadOptions = {},
): Promise<Program> {
  const plan = planLoad('loadBuiltIn()', options);
  const list = [...new Set([names].flat())];
  if (list.length === 0 || list.some((name) => typeof name !== 'string'))
    throw wrongType('The first argument of loadBuiltIn()', "a kernel's name or a list of names", names);
  const { devices } = context;
  for (const device of devices) {
    const { builtInKernels } = device.info;
    if (builtInKernels.length === 0) throw missingFeature('loadBuiltIn()', 'built-in kernels', device);
    const unknown = list.find((name) => !builtInKernels.includes(name));
    if (unknown !== undefined) throw unknownName(device.name, 'built-in kernel', unknown, builtInKernels);
  }
  const compiler = new Compiler(context, plan.signal);
  return assemble(compiler, plan, async () => {
    const args = [context.handle, devices.length, devices.map(({ id }) => id), list.join(';')];
    const program = await compiler.create('clCreateProgramWithBuiltInKernels', args);
    // PoCL needs a build, which the specification lets other drivers refuse.
    const built = await compiler.build(program, plan.options.flags ?? []);
    return built.status === STATUS.CL_INVALID_OPERATION ? { ...built, status: 0 } : built;
  });
}
