// The shape of an info table. lib/runtime/info.ts turns a table into an object with typed properties.

/** Names for the values, or for the bits, that a query can answer. */
export type Names = Readonly<Record<string, number>>;

/** The formats that need no names. `size` is any 64-bit count; `ulong` keeps all 64 bits. */
export type PlainFormat =
  | 'int'
  | 'uint'
  | 'size'
  | 'ulong'
  | 'bool'
  | 'uints'
  | 'sizes'
  | 'string'
  | 'spaceSet'
  | 'spaceList'
  | 'semicolonList'
  | 'version'
  | 'packedVersion'
  | 'namedVersions'
  | 'uuid'
  | 'pciBusInfo'
  | 'topologyAmd'
  | 'dotProductAcceleration';

/** How the bytes of an answer are read: plainly, or as a bit field, one 32-bit value or a list of 64-bit ones. */
export type Format = PlainFormat | { flags: Names } | { oneOf: Names } | { listOf: Names };

/**
 * One query, under the name of its property: the constant's name in camel case, less the table's prefix.
 * - `needs` lists OpenCL versions (`'2.0'`) and extensions, separated by spaces; any one of them allows the
 *   query. `'?'` always asks, and takes a refusal as `undefined`.
 * - `'live'` marks a value that can change, so that it is never cached.
 */
export type InfoRow = readonly [code: number, format: Format, needs?: string | undefined, live?: 'live'];

/** All the queries of one `clGet…Info` function. */
export interface InfoTable {
  /** What the constants' names start with, such as `'CL_DEVICE'`. */
  readonly prefix: string;
  readonly rows: Readonly<Record<string, InfoRow>>;
}
