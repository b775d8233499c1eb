// Turns the bytes of a `clGet…Info` answer into a value.
import type { Format, PlainFormat } from '../spec/info';

/** A version as numbers, with the text that it was read from. */
export interface Version {
  readonly major: number;
  readonly minor: number;
  /** 0 where the driver's text has none. */
  readonly patch: number;
  /** Such as `'OpenCL 3.0 CUDA'`, or `'3.0.0'` for a version that the driver gave as a number. */
  readonly text: string;
}

/** An extension, language feature or built-in kernel, with its version. */
export interface NamedVersion {
  readonly name: string;
  readonly version: Version;
}

/** Where a device sits on the PCI bus. */
export interface PciLocation {
  readonly domain: number;
  readonly bus: number;
  readonly device: number;
  readonly function: number;
}

const NAMED_VERSION_BYTES = 68;
const DOT_PRODUCT_KINDS = [
  'signed',
  'unsigned',
  'mixedSignedness',
  'accumulatingSaturatingSigned',
  'accumulatingSaturatingUnsigned',
  'accumulatingSaturatingMixedSignedness',
] as const;

function split<T>(bytes: Buffer, size: number, read: (part: Buffer) => T): readonly T[] {
  const length = Math.floor(bytes.length / size);
  return Array.from({ length }, (_, index) => read(bytes.subarray(index * size, (index + 1) * size)));
}

// Drivers disagree on the width of some answers, so an integer is as wide as it came.
const uint = (bytes: Buffer): number => bytes.readUInt32LE();
const ulong = (bytes: Buffer): bigint => (bytes.length < 8 ? BigInt(uint(bytes)) : bytes.readBigUInt64LE());
const size = (bytes: Buffer): number => Number(ulong(bytes));
const string = (bytes: Buffer): string => bytes.toString().split('\0', 1)[0]!.trim();
const words = (bytes: Buffer, separator: RegExp): readonly string[] =>
  string(bytes).split(separator).filter(Boolean);

function packedVersion(bytes: Buffer): Version {
  const packed = uint(bytes);
  const [major, minor, patch] = [packed >>> 22, (packed >>> 12) & 0x3ff, packed & 0xfff];
  return { major, minor, patch, text: `${major}.${minor}.${patch}` };
}

const PLAIN = {
  int: (bytes): number => bytes.readInt32LE(),
  uint,
  size,
  ulong,
  bool: (bytes): boolean => uint(bytes) !== 0,
  uints: (bytes): readonly number[] => split(bytes, 4, uint),
  sizes: (bytes): readonly number[] => split(bytes, 8, size),
  string,
  spaceSet: (bytes): ReadonlySet<string> => new Set(words(bytes, /\s+/)),
  spaceList: (bytes): readonly string[] => words(bytes, /\s+/),
  semicolonList: (bytes): readonly string[] => words(bytes, /\s*;\s*/),
  version: (bytes): Version => {
    const text = string(bytes);
    const [, major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(text) ?? [];
    return { major: Number(major), minor: Number(minor), patch: 0, text };
  },
  packedVersion,
  namedVersions: (bytes): readonly NamedVersion[] =>
    split(bytes, NAMED_VERSION_BYTES, (part) => ({
      name: string(part.subarray(4)),
      version: packedVersion(part),
    })),
  uuid: (bytes): string =>
    bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})(.{12})$/, '$1-$2-$3-$4-$5'),
  pciBusInfo: (bytes): PciLocation => {
    const [domain = 0, bus = 0, device = 0, func = 0] = split(bytes, 4, uint);
    return { domain, bus, device, function: func };
  },
  topologyAmd: (bytes): PciLocation | undefined =>
    uint(bytes) === 1 && bytes.length >= 24
      ? { domain: 0, bus: bytes[21]!, device: bytes[22]!, function: bytes[23]! }
      : undefined,
  dotProductAcceleration: (bytes): readonly (typeof DOT_PRODUCT_KINDS)[number][] => {
    const accelerated = split(bytes, 4, uint);
    return DOT_PRODUCT_KINDS.filter((_, index) => accelerated[index]);
  },
} satisfies Record<PlainFormat, (bytes: Buffer) => unknown>;

/** The formats in which an answer of no bytes is an empty text or list. */
const MAY_BE_EMPTY = /^(uints|sizes|string|spaceSet|spaceList|semicolonList|namedVersions)$/;

type PlainValues = { [F in PlainFormat]: ReturnType<(typeof PLAIN)[F]> };

/** The type of the value that a format gives. */
export type Decoded<F extends Format> = F extends PlainFormat
  ? PlainValues[F]
  : F extends { flags: infer N } | { listOf: infer N }
    ? readonly (keyof N)[]
    : F extends { oneOf: infer N }
      ? keyof N
      : never;

/** Reads an answer; `undefined` if it is too short to hold a value. */
export function decode(format: Format, answer: Uint8Array): unknown {
  const bytes = Buffer.from(answer.buffer, answer.byteOffset, answer.length);
  if (typeof format === 'string') {
    return bytes.length >= 4 || MAY_BE_EMPTY.test(format) ? PLAIN[format](bytes) : undefined;
  }
  if ('listOf' in format) {
    const values = PLAIN.sizes(bytes);
    return Object.keys(format.listOf).filter((name) => values.includes(format.listOf[name]!));
  }
  if (bytes.length < 4) return undefined;
  if ('oneOf' in format) {
    return Object.keys(format.oneOf).find((name) => format.oneOf[name]! >>> 0 === uint(bytes));
  }
  return Object.keys(format.flags).filter((name) => ulong(bytes) & BigInt(format.flags[name]!));
}
