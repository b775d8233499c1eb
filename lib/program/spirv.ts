// The little of a SPIR-V module that loading needs: that it is whole, and its specialization constants.
import { isRecord, unknownName, wrongType } from '../errors/misuse';
import { OpenCLError } from '../errors/opencl-error';
import { STATUS } from '../spec/status';
import { numericLayout } from '../types/layout';

/** Values for a module's specialization constants, each under its `SpecId` or its name. */
export type SpecializationConstants = { readonly [idOrName: string]: number | bigint | boolean };

const MAGIC = 0x07230203;
const HEADER_WORDS = 5;
const Op = {
  Name: 5,
  Capability: 17,
  TypeBool: 20,
  TypeInt: 21,
  TypeFloat: 22,
  SpecConstantTrue: 48,
  SpecConstantFalse: 49,
  SpecConstant: 50,
  FunctionEnd: 56,
  Decorate: 71,
} as const;
const SPEC_ID = 1;
const KERNEL_CAPABILITY = 6;
const INTEGERS: Readonly<Record<number, string>> = { 8: 'char', 16: 'short', 32: 'int', 64: 'long' };
const FLOATS: Readonly<Record<number, string>> = { 16: 'half', 32: 'float', 64: 'double' };

/** A module whose instructions have been walked, since some drivers end the process on one that is cut short. */
export class SpirvModule {
  /** Such as `'SPIR-V_1.2'`, as a device lists it. */
  readonly version: string;
  // All by result id.
  private readonly names = new Map<number, string>();
  private readonly specIds = new Map<number, number>();
  private readonly types = new Map<number, string | undefined>();

  constructor(readonly bytes: Buffer) {
    const refuse = (why: string): OpenCLError =>
      new OpenCLError(STATUS.CL_INVALID_VALUE, `The SPIR-V module ${why}`);
    if (bytes.length < HEADER_WORDS * 4 || bytes.readUInt32LE() !== MAGIC)
      throw refuse('does not start with the magic number of a little-endian SPIR-V binary');
    if (bytes.length % 4 !== 0) throw refuse('is cut short');
    this.version = `SPIR-V_${bytes[6]}.${bytes[5]}`;
    let forKernels = false;
    let last = 0;
    for (let at = HEADER_WORDS * 4, end; at < bytes.length; at = end) {
      last = bytes.readUInt16LE(at);
      end = at + bytes.readUInt16LE(at + 2) * 4;
      if (end === at || end > bytes.length) throw refuse('is damaged or cut short');
      const operands = bytes.subarray(at + 4, end);
      forKernels ||= last === Op.Capability && operands[0] === KERNEL_CAPABILITY;
      this.note(last, operands);
    }
    if (last !== Op.FunctionEnd) throw refuse('is cut short, or has no function');
    if (!forKernels) throw refuse("is not for OpenCL: it lacks the capability 'Kernel', as shaders do");
  }

  /** Each constant's `SpecId`, and its value as the bytes of the type that the module gives it. */
  encode(constants: unknown): [number, Uint8Array][] {
    if (!isRecord(constants))
      throw wrongType("The option 'constants'", 'an object of ids or names, and values', constants);
    const results = new Map<string, number>();
    for (const [result, id] of this.specIds)
      results.set(String(id), result).set(this.names.get(result) ?? String(id), result);
    return Object.entries(constants).map(([key, value]: [string, unknown]) => {
      const result = results.get(key);
      const type = result === undefined ? undefined : this.types.get(result);
      if (!type) throw unknownName('The SPIR-V module', 'specialization constant', key, results.keys());
      return [this.specIds.get(result!)!, encodeValue(type, value, `The specialization constant '${key}'`)];
    });
  }

  private note(op: number, operands: Buffer): void {
    const word = (at: number): number => (operands.length >= at * 4 + 4 ? operands.readUInt32LE(at * 4) : 0);
    if (op === Op.Name) this.names.set(word(0), operands.toString('utf8', 4).split('\0', 1)[0]!);
    else if (op === Op.Decorate && word(1) === SPEC_ID) this.specIds.set(word(0), word(2));
    else if (op === Op.TypeBool) this.types.set(word(0), 'bool');
    else if (op === Op.TypeInt) this.types.set(word(0), INTEGERS[word(1)]);
    else if (op === Op.TypeFloat) this.types.set(word(0), FLOATS[word(1)]);
    else if (op >= Op.SpecConstantTrue && op <= Op.SpecConstant)
      this.types.set(word(1), this.types.get(word(0)));
  }
}

function encodeValue(type: string, value: unknown, subject: string): Uint8Array {
  if (type === 'bool') {
    if (typeof value !== 'boolean') throw wrongType(subject, 'true or false', value);
    return Uint8Array.of(Number(value));
  }
  // A kernel module's integers have no sign, so the value chooses one.
  const layout = ((value as number) >= 0 && numericLayout(`u${type}`)) || numericLayout(type)!;
  const bytes = new Uint8Array(layout.size);
  layout.encode(new DataView(bytes.buffer), 0, value, subject);
  return bytes;
}
