// SG++'s OpenCL configuration files, as configurations of ours.
import { unknownName, wrongType } from '../errors/misuse';
import { type FieldPath, pathText } from './schema';
import type { Configuration, DeviceEntry, KernelSettings } from './settings';

/** Switches for SG++'s own logging and generated files, which mean nothing here. */
const IGNORED = [
  'VERBOSE',
  'OCL_MANAGER_VERBOSE',
  'LOAD_BALANCING_VERBOSE',
  'SHOW_BUILD_LOG',
  'REUSE_SOURCE',
  'WRITE_SOURCE',
];
const OPTIMIZATION = ['ENABLE_OPTIMIZATIONS', 'OPTIMIZATION_FLAGS'];
const TOP_LEVEL = ['PLATFORMS', 'INTERNAL_PRECISION', ...OPTIMIZATION];
/** SG++ saves these beside PLATFORMS too, and then does not read them. */
const SINGLE_PLATFORM = ['PLATFORM', 'DEVICE_TYPE', 'LOCAL_SIZE'];

/** A value in the file that knows its own path. SG++ reads a number or a boolean with or without quotes. */
class Field {
  constructor(
    private readonly origin: string,
    readonly value: unknown,
    private readonly path: FieldPath = [],
  ) {}

  get subject(): string {
    return `${this.origin}: ${pathText(this.path)}`;
  }

  get(key: string): Field | undefined {
    return this.entries().find(([name]) => name === key)?.[1];
  }

  entries(): [string, Field][] {
    const { origin, value, path } = this;
    if (typeof value !== 'object' || value === null || (Array.isArray(value) && value.length > 0))
      throw wrongType(this.subject, 'an object', value);
    return Object.entries(value).map(([key, each]) => [key, new Field(origin, each, [...path, key])]);
  }

  only(known: readonly string[]): this {
    const [stray] = this.entries().find(([key]) => !known.includes(key) && !IGNORED.includes(key)) ?? [];
    if (stray !== undefined) throw unknownName(this.subject, 'field', stray, known);
    return this;
  }

  scalar(): string | number | boolean {
    const { value } = this;
    if (typeof value === 'number' || typeof value === 'boolean') return value;
    if (typeof value !== 'string') throw wrongType(this.subject, 'a text, a number, true or false', value);
    if (/^\s*(true|false)\s*$/i.test(value)) return /true/i.test(value);
    return /^\s*\d{1,15}\s*$/.test(value) ? Number(value) : value;
  }

  integer(least: number): number {
    const value = this.scalar();
    if (Number.isSafeInteger(value) && (value as number) >= least) return value as number;
    throw wrongType(this.subject, `a whole number from ${least} up`, this.value);
  }

  oneOf<T>(meanings: Record<string, T>): T {
    const word = String(this.scalar()).trim().toLowerCase();
    if (Object.hasOwn(meanings, word)) return meanings[word]!;
    throw wrongType(this.subject, Object.keys(meanings).join(' or '), this.value);
  }
}

function flagsOf(owner: Field): string[] | undefined {
  if (owner.get('ENABLE_OPTIMIZATIONS')?.oneOf({ true: false, false: true })) return ['-cl-opt-disable'];
  const flags = owner.get('OPTIMIZATION_FLAGS')?.scalar();
  return `${flags ?? ''}`.match(/\S+/g) ?? undefined;
}

function kernelOf(kernel: Field): KernelSettings {
  const defines = kernel
    .entries()
    .filter(([key]) => ![...IGNORED, ...OPTIMIZATION, 'LOCAL_SIZE'].includes(key))
    .map(([key, field]) => [key, field.scalar()] as const);
  return {
    local: kernel.get('LOCAL_SIZE')?.integer(1),
    defines: defines.length > 0 ? Object.fromEntries(defines) : undefined,
    flags: flagsOf(kernel),
  };
}

function deviceOf(device: Field): DeviceEntry {
  device.only(['COUNT', 'SELECT', 'KERNELS']);
  const [count, index] = [device.get('COUNT')?.integer(0), device.get('SELECT')?.integer(0)];
  if (count !== undefined && index !== undefined)
    throw new TypeError(`${device.subject} may have COUNT or SELECT, but not both`);
  const kernels = device.get('KERNELS')?.entries() ?? [];
  const settings = Object.fromEntries(kernels.map(([name, kernel]) => [name, kernelOf(kernel)]));
  return { count, index, kernels: kernels.length > 0 ? settings : undefined };
}

/** Whether parsed content is in SG++'s format. */
export function isSgpp(content: unknown): boolean {
  return (
    typeof content === 'object' &&
    !!content &&
    !('version' in content) &&
    TOP_LEVEL.some((key) => key in content)
  );
}

export function fromSgpp(origin: string, content: unknown): Configuration {
  const file = new Field(origin, content);
  file.only(file.get('PLATFORMS') ? [...TOP_LEVEL, ...SINGLE_PLATFORM] : TOP_LEVEL);
  const flags = flagsOf(file);
  const devices = file
    .get('PLATFORMS')
    ?.entries()
    .flatMap(([platform, field]) =>
      (field.only(['DEVICES']).get('DEVICES')?.entries() ?? []).map(([name, device]) => ({
        platform,
        name,
        exact: true,
        flags,
        ...deviceOf(device),
      })),
    );
  const precision = file.get('INTERNAL_PRECISION')?.oneOf({ float: 'single', double: 'double' });
  // The round trip drops the fields that are undefined.
  return JSON.parse(
    JSON.stringify({ version: 1, precision, devices: devices ?? (flags && [{ flags }]) }),
  ) as Configuration;
}
