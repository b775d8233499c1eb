// What the tracker knows, for users who look for a missing `dispose()`.
import { dirname, sep } from 'node:path';
import { wrongType } from '../errors/misuse';
import { type Lease, leases, tracing } from './tracker';

/** Objects of one class that were made in one place. */
export interface ObjectGroup {
  /** The class, such as `'DeviceBuffer'`. */
  readonly kind: string;
  readonly count: number;
  /** The device and pinned memory that they hold. */
  readonly bytes: number;
  /** The nearest caller outside the library, as a stack trace names it; known only under {@link traceObjects}. */
  readonly origin: string | undefined;
}

/** The objects of this thread that have not been disposed. As a string, it is a table. */
export interface LeakReport {
  /** How many objects are alive. */
  readonly count: number;
  /** The memory that they hold. */
  readonly bytes: number;
  /** The objects that are alive, the largest group first. */
  readonly live: readonly ObjectGroup[];
  /** The objects that garbage collection has had to release so far, the largest group first. */
  readonly forgotten: readonly ObjectGroup[];
  /** Both lists as tables of text. */
  toString(): string;
}

/** This file is bundled into the package's folder, or lies one below it. */
const LIBRARY = (__dirname.endsWith(`${sep}runtime`) ? dirname(__dirname) : __dirname) + sep;

class Tally {
  private readonly groups = new Map<string, ObjectGroup>();

  add({ kind, bytes, stack }: Lease): void {
    const origin = stack && originOf(stack);
    const key = `${kind} ${origin}`;
    const { count = 0, bytes: before = 0 } = this.groups.get(key) ?? {};
    this.groups.set(key, { kind, count: count + 1, bytes: before + bytes, origin });
  }

  sorted(): ObjectGroup[] {
    return [...this.groups.values()].sort((a, b) => b.bytes - a.bytes || b.count - a.count);
  }
}

const collected = new Tally();
tracing.forgotten = (lease) => collected.add(lease);

/** Lists the objects that are alive on this thread, and those that were left to garbage collection. */
export function leakReport(): LeakReport {
  const tally = new Tally();
  leases.forEach((lease) => tally.add(lease));
  const [live, forgotten] = [tally.sorted(), collected.sorted()];
  const toString = (): string =>
    [...table('Alive', live), ...table('Collected without dispose()', forgotten)].join('\n');
  const report = { count: leases.size, bytes: total(live, 'bytes'), live, forgotten, toString };
  return Object.defineProperty(report, 'toString', { enumerable: false });
}

/** Has each object made from now on remember where, for {@link leakReport}. That costs a stack trace per object. */
export function traceObjects(on: boolean = true): void {
  if (typeof on !== 'boolean') throw wrongType('The argument of traceObjects()', 'true or false', on);
  tracing.on = on;
}

if (/^(1|on|true|yes)$/i.test(process.env.OPENCL_TS_LEAKS ?? '')) {
  traceObjects();
  process.on('exit', () => process.stderr.write(`opencl-ts objects at exit\n${leakReport().toString()}\n`));
}

function originOf(stack: string): string | undefined {
  const frames = Array.from(stack.matchAll(/^\s+at (?:async )?(.*:\d+:\d+\)?)$/gm), (match) => match[1]!);
  return frames.find((frame) => !frame.includes(LIBRARY) && !/(^|\()node:/.test(frame));
}

function total(groups: readonly ObjectGroup[], field: 'count' | 'bytes'): number {
  return groups.reduce((sum, group) => sum + group[field], 0);
}

function table(title: string, groups: readonly ObjectGroup[]): string[] {
  const row = ({ kind, count, bytes, origin }: ObjectGroup): string =>
    `  ${count} ${kind}${bytes ? `, ${bytes} bytes` : ''}${origin ? `, made at ${origin}` : ''}`;
  return [`${title}: ${total(groups, 'count')} objects, ${total(groups, 'bytes')} bytes`, ...groups.map(row)];
}
