import { OpenCLError } from '../errors/opencl-error';
import type { Handle } from '../runtime/call';
import * as spec from '../spec/program';
import { STATUS } from '../spec/status';
import type { ParameterKind } from '../types';
import { numericLayout } from '../types/layout';
import type { ParameterRecord } from '../types/parameter';
import { type Compiler, textOf } from './compiler';
import { probeTypes, type Resolved } from './probe';
import type { Unit } from './unit';

/** The parameters of each kernel of a program. */
export type Signatures = readonly (readonly [kernel: string, parameters: readonly ParameterRecord[]])[];

function kindOf(typeName: string, address: number, access: number, qualifier: number): ParameterKind {
  if (qualifier & spec.CL_KERNEL_ARG_TYPE_PIPE) return 'pipe';
  if (typeName === 'sampler_t') return 'sampler';
  if (typeName === 'queue_t') return 'queue';
  if (address === spec.CL_KERNEL_ARG_ADDRESS_LOCAL) return 'local';
  if (typeName.endsWith('*')) return 'pointer';
  if (access !== spec.CL_KERNEL_ARG_ACCESS_NONE || /^image[123]d\w*_t$/.test(typeName)) return 'image';
  return address === spec.CL_KERNEL_ARG_ADDRESS_PRIVATE ? 'value' : 'pointer';
}

/** The type of the value or the pointee, as an expression that the compiler would take. */
function elementOf(typeName: string, kind: ParameterKind): string {
  if (kind === 'value') return typeName;
  if (kind === 'pipe') return typeName.replace(/^pipe /, '');
  if (kind !== 'pointer' && kind !== 'local') return 'void';
  if (!typeName.endsWith('*')) return `__typeof__(*(${typeName})0)`;
  const pointee = typeName.slice(0, -1).replace(/\b(__global|__local|__constant|const|volatile)\b/g, '');
  if (pointee.includes('*')) return 'void';
  // A buffer for a pointer to rows is a buffer of their items, but local memory is counted in rows.
  return (kind === 'pointer' ? pointee.replace(/\[\d+\]/g, '') : pointee).trim();
}

/** A parameter as the driver gives it, with no typedef resolved. */
export function readParameter(compiler: Compiler, kernel: Handle, index: number): ParameterRecord {
  const ask = (code: number): Buffer => compiler.query('clGetKernelArgInfo', [kernel, index, code]);
  const typeName = compiler.asWritten(textOf(ask(spec.CL_KERNEL_ARG_TYPE_NAME))).replace(/ +\*/g, '*');
  const address = ask(spec.CL_KERNEL_ARG_ADDRESS_QUALIFIER).readUInt32LE();
  const access = ask(spec.CL_KERNEL_ARG_ACCESS_QUALIFIER).readUInt32LE();
  const qualifier = ask(spec.CL_KERNEL_ARG_TYPE_QUALIFIER).readUInt32LE();
  const kind = kindOf(typeName, address, access, qualifier);
  const constant =
    address === spec.CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifier & spec.CL_KERNEL_ARG_TYPE_CONST) !== 0;
  const readOnly = kind === 'pointer' ? constant : access === spec.CL_KERNEL_ARG_ACCESS_READ_ONLY;
  return {
    name: compiler.asWritten(textOf(ask(spec.CL_KERNEL_ARG_NAME))),
    typeName,
    kind,
    readOnly,
    element: elementOf(typeName, kind),
  };
}

/** The element that a type name is, where that is certain without asking the compiler. */
export function known(type: string, { real, declared }: Pick<Unit, 'real' | 'declared'>): string | undefined {
  const name = type
    .replace(/^(struct |atomic_(?=(u?int|u?long|float|double)$))/, '')
    .replace(/^unsigned /, 'u');
  if (real && /^real(2|3|4|8|16)?$/.test(name)) return name.replace('real', real);
  if (name === 'atomic_flag') return 'int';
  return name === 'void' || numericLayout(name) || declared.some((each) => each.name === name)
    ? name
    : undefined;
}

/** Reads the kernels' parameters from the driver, and resolves every typedef. */
export async function readSignatures(
  compiler: Compiler,
  unit: Unit,
  kernels: ReadonlyMap<string, Handle>,
): Promise<Signatures> {
  const raw: [string, ParameterRecord[]][] = [];
  for (const [name, kernel] of kernels) {
    const length = compiler.query('clGetKernelInfo', [kernel, spec.CL_KERNEL_NUM_ARGS]).readUInt32LE();
    raw.push([name, Array.from({ length }, (_, index) => readParameter(compiler, kernel, index))]);
    // A large program has thousands of queries: let other work run between kernels.
    await new Promise(setImmediate);
    compiler.checkWanted();
  }
  const types = new Set(raw.flatMap(([, records]) => records.map(({ element }) => element)));
  const unknown = [...types].filter((type) => !known(type, unit));
  const probed = await probeTypes(compiler, unit, unknown);
  const resolve = (kernel: string, record: ParameterRecord): ParameterRecord => {
    const type: Resolved = probed.get(record.element) ?? {
      element: known(record.element, unit)!,
    };
    if (type.element === 'sampler_t') return { ...record, kind: 'sampler', element: 'void' };
    if (type.element !== 'void' || record.kind !== 'value') return { ...record, ...type };
    const message = `The compiler gives no size for '${record.typeName} ${record.name}' of kernel '${kernel}'`;
    throw new OpenCLError(STATUS.CL_KERNEL_ARG_INFO_NOT_AVAILABLE, message);
  };
  return raw.map(([name, records]) => [name, records.map((record) => resolve(name, record))]);
}
