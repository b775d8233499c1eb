// Signatures for programs without source: those that the user declares, or else what the driver remembers.
import { isRecord, unknownName, wrongType } from '../errors/misuse';
import { OpenCLError } from '../errors/opencl-error';
import type { Handle } from '../runtime/call';
import { CL_KERNEL_NUM_ARGS } from '../spec/program';
import { STATUS } from '../spec/status';
import type { ParameterKind, StructType } from '../types';
import { numericLayout } from '../types/layout';
import type { ParameterRecord } from '../types/parameter';
import type { Compiler } from './compiler';
import { known, readParameter, type Signatures } from './signatures';

/** Each kernel's parameter list in OpenCL C, as in `{ saxpy: 'float a, global const float *x, global float *y' }`. */
export type DeclaredSignatures = { readonly [kernel: string]: string };

const QUALIFIER =
  /^(?:__)?(global|constant|local|private|const|volatile|restrict|read_only|write_only|read_write|pipe)$/;
const OPAQUE: readonly (readonly [RegExp, ParameterKind])[] = [
  [/^image[123]d\w*_t$/, 'image'],
  [/^sampler_t$/, 'sampler'],
  [/^queue_t$/, 'queue'],
];

function parseParameter(text: string, subject: string, structs: readonly StructType[]): ParameterRecord {
  const words = text.replaceAll('*', ' * ').trim().split(/\s+/);
  const name = words.pop()!;
  const star = words.indexOf('*');
  // A `const` after the star is the pointer's own, and says nothing of what it points to.
  const head = star < 0 ? words : words.slice(0, star);
  const has = (qualifier: string): boolean => head.some((word) => QUALIFIER.exec(word)?.[1] === qualifier);
  const type = head.filter((word) => !QUALIFIER.test(word)).join(' ');
  const refuse = (expected: string): TypeError =>
    wrongType(`Each parameter in ${subject}`, expected, text.trim());
  if (
    !type ||
    !/^[A-Za-z_]\w*$/.test(name) ||
    words.slice(head.length + 1).some((word) => !QUALIFIER.test(word))
  )
    throw refuse("a type and a name, such as 'global float *x'");

  const opaque = has('pipe') ? 'pipe' : OPAQUE.find(([pattern]) => pattern.test(type))?.[1];
  if (opaque) {
    const readOnly = (opaque === 'image' || opaque === 'pipe') && !has('write_only') && !has('read_write');
    const packet = opaque === 'pipe' ? known(type, { real: undefined, declared: structs }) : undefined;
    return { name, typeName: type, kind: opaque, readOnly, element: packet ?? 'void' };
  }
  const element = known(type, { real: undefined, declared: structs });
  if (!element || (element === 'void' && star < 0))
    throw refuse("of a scalar or vector type, or of a struct that is in the option 'structs'");
  if (star >= 0 !== (has('global') || has('constant') || has('local')))
    throw refuse('a plain value, or a pointer that is global, constant or local');
  const kind = star < 0 ? 'value' : has('local') ? 'local' : 'pointer';
  const readOnly = kind === 'pointer' && (has('const') || has('constant'));
  return { name, typeName: star < 0 ? type : `${type}*`, kind, readOnly, element };
}

/** Reads the option `signatures`. */
export function parseSignatures(declared: unknown, structs: readonly StructType[]): Signatures {
  if (!isRecord(declared))
    throw wrongType("The option 'signatures'", 'an object of kernel names and parameter lists', declared);
  return Object.entries(declared).map(([kernel, list]) => {
    const subject = `the signature of kernel '${kernel}'`;
    if (typeof list !== 'string') throw wrongType(`The signature of kernel '${kernel}'`, 'a string', list);
    const texts = /^(void)?$/.test(list.trim()) ? [] : list.split(',');
    const records = texts.map((text) => parseParameter(text, subject, structs));
    if (new Set(records.map(({ name }) => name)).size === records.length) return [kernel, records];
    throw wrongType(`The parameters in ${subject}`, 'of different names', list);
  });
}

/** What the driver says of each parameter; undefined for one that it has nothing on. */
function remembered(compiler: Compiler, kernel: Handle): (ParameterRecord | undefined)[] {
  const length = compiler.query('clGetKernelInfo', [kernel, CL_KERNEL_NUM_ARGS]).readUInt32LE();
  return Array.from({ length }, (_, index) => {
    try {
      const record = readParameter(compiler, kernel, index);
      return record.typeName ? record : undefined;
    } catch (error) {
      if (error instanceof OpenCLError) return undefined;
      throw error;
    }
  });
}

/** Holds declared signatures to all that the driver knows, since some drivers crash on a wrong argument. */
export function checkSignatures(
  compiler: Compiler,
  kernels: ReadonlyMap<string, Handle>,
  signatures: Signatures,
): Signatures {
  for (const [name, records] of signatures) {
    const kernel = kernels.get(name);
    if (!kernel) throw unknownName('The program', 'kernel', name, kernels.keys());
    const actual = remembered(compiler, kernel);
    if (actual.length !== records.length)
      throw new TypeError(
        `Kernel '${name}' has ${actual.length} parameters, but its signature declares ${records.length}`,
      );
    for (const [at, record] of records.entries()) {
      const truth = actual[at];
      if (!truth || agree(record, truth)) continue;
      throw new TypeError(
        `Parameter '${record.name}' of kernel '${name}' is ${spell(truth)}, but is declared as ${spell(record)}`,
      );
    }
  }
  return signatures;
}

const spell = ({ kind, typeName }: ParameterRecord): string =>
  kind === 'local' ? `local ${typeName}` : typeName;

/** A pointer may be declared to any type, as in a cast. SPIR-V has no signs, so a value's sign is not compared. */
function agree(declared: ParameterRecord, truth: ParameterRecord): boolean {
  if (declared.kind !== truth.kind) return false;
  const type = truth.kind === 'value' && known(truth.element, { real: undefined, declared: [] });
  return !type || !numericLayout(type) || type.replace(/^u/, '') === declared.element.replace(/^u/, '');
}

/** The signature of a kernel from the driver alone. With no source, a typedef cannot be resolved. */
export function driverSignature(
  compiler: Compiler,
  [name, kernel]: readonly [string, Handle],
  structs: readonly StructType[],
): Signatures[number] {
  const records = remembered(compiler, kernel).map((record, at) => {
    const element = record?.name && known(record.element, { real: undefined, declared: structs });
    if (record && element) return { ...record, element };
    const gap = record?.name
      ? `size for '${record.typeName} ${record.name}'`
      : `type or name for parameter ${at + 1}`;
    throw new OpenCLError(
      STATUS.CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
      `The driver gives no ${gap} of kernel '${name}'\n  Declare it, as in signatures: { '${name}': 'float a, global float *x' }`,
    );
  });
  return [name, records];
}
