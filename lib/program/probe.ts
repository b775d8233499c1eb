// Drivers give a typedef's name and no size. A second build asks the compiler: each answer is a constant expression in
// a kernel's required work-group size, which can be read back with no launch.
import { CL_KERNEL_COMPILE_WORK_GROUP_SIZE } from '../spec/kernel';
import { VECTOR_WIDTHS } from '../types/layout';
import type { ParameterRecord } from '../types/parameter';
import { SCALARS } from '../types/scalars';
import type { Compiler } from './compiler';
import { enable } from './prelude';
import type { Unit } from './unit';

/** What a type turned out to be. */
export type Resolved = Pick<ParameterRecord, 'element' | 'size'>;

/** A type to compare with: its spelling, the element that it is, and the extension that it needs. */
type Candidate = readonly [spelling: string, element: string, extension?: string];

const EXTENSIONS: Readonly<Record<string, string>> = { half: 'cl_khr_fp16', double: 'cl_khr_fp64' };

/** The flag `-w` would silence every later build of the process on NVIDIA. */
const QUIET = '#pragma clang diagnostic ignored "-Weverything"\n';

function candidatesOf({ structs, text }: Unit): Candidate[] {
  const numeric = Object.keys(SCALARS).flatMap((scalar) =>
    ['', ...VECTOR_WIDTHS].map((width): Candidate => {
      const name = `${scalar}${width}`;
      return [name, name, name === 'half' ? undefined : EXTENSIONS[scalar]];
    }),
  );
  const spell = (name: string): string =>
    new RegExp(`\\bstruct\\s+${name}\\s*\\{`).test(text) ? `struct ${name}` : name;
  const own = structs.map(({ name }): Candidate => [spell(name), name]);
  return [...numeric, ['signed char', 'char'], ['sampler_t', 'sampler_t'], ...own];
}

/** Two bytes for the candidate and three for the size. A byte a kernel keeps each group within any device's limit. */
const BYTES = [0, 8].map((shift) => ['kind', shift]).concat([0, 8, 16].map((shift) => ['size', shift]));

function probeText(type: string, index: number, candidates: readonly Candidate[]): string {
  const prefix = `opencl_ts_${index}`;
  const tests = candidates.map(([spelling, , extension], at) => {
    const test = `__builtin_types_compatible_p(${type}, ${spelling}) ? ${at + 1} :\n`;
    return extension ? `#ifdef ${extension}\n${test}#endif\n` : test;
  });
  const kernels = BYTES.map(([what, shift], at) => {
    const byte = `(${prefix}_${what} >> ${shift})`;
    const group = `1 + (${byte} & 7), 1 + (${byte} >> 3 & 7), 1 + (${byte} >> 6 & 3)`;
    return `__kernel __attribute__((reqd_work_group_size(${group}))) void ${prefix}_${at}(int opencl_ts) {}\n`;
  });
  return `enum { ${prefix}_size = sizeof(${type}), ${prefix}_kind =\n${tests.join('')}0 };\n${kernels.join('')}`;
}

/** Resolves type names as the end of the unit sees them. A type with no size, such as an incomplete struct, is `void`. */
export async function probeTypes(
  compiler: Compiler,
  unit: Unit,
  types: readonly string[],
): Promise<Map<string, Resolved>> {
  if (types.length === 0) return new Map();
  const candidates = candidatesOf(unit);
  const head = `\n#undef float\n#undef double\n${Object.values(EXTENSIONS).map(enable).join('')}`;
  const probes = types.map((type, index) => probeText(type, index, candidates)).join('');
  const flags = unit.flags.filter((flag) => flag !== '-Werror');
  const { program, status, logs } = await compiler.fromSource(QUIET + unit.text + head + probes, flags);
  if (status !== 0) {
    if (types.length === 1) return new Map([[types[0]!, { element: 'void' }]]);
    // The type that the compiler names is the likeliest to have no size.
    const blamed = types.find((type) => logs.some(({ log }) => log.includes(`'${type}'`))) ?? types[0]!;
    const others = types.filter((type) => type !== blamed);
    return new Map([
      ...(await probeTypes(compiler, unit, [blamed])),
      ...(await probeTypes(compiler, unit, others)),
    ]);
  }
  const resolved = new Map<string, Resolved>();
  for (const [index, type] of types.entries()) {
    const bytes = Buffer.alloc(BYTES.length);
    for (const at of BYTES.keys()) {
      const kernel = await compiler.create('clCreateKernel', [program, `opencl_ts_${index}_${at}`]);
      const args = [kernel, compiler.context.device.id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE];
      const group = compiler.query('clGetKernelWorkGroupInfo', args);
      bytes[at] = group[0]! - 1 + (group[8]! - 1) * 8 + (group[16]! - 1) * 64;
    }
    const element = candidates[bytes.readUInt16LE(0) - 1]?.[1] ?? type.replace(/^struct /, '');
    resolved.set(type, { element, size: bytes.readUIntLE(2, 3) });
  }
  return resolved;
}
