import type { DeviceBuffer, ElementType, ScalarName, StoredValue, Value } from 'opencl-ts';
import { wrongType } from '../errors/misuse';
import { checkBuffer, checkLength } from './checks';
import { ELEMENTS, isFloating, limitsOf, type Total } from './elements';
import { bufferInput, signatureOf } from './inputs';
import { type AlgorithmOptions, Job, optionNames } from './job';
import { monoid } from './kernels/fold';
import { FINISH, withTotals } from './kernels/reduce';
import { itemFunction } from './kernels/tiles';
import { addition, checkIdentity, custom, type Operator } from './operators';

/** Options of {@link reduce}. */
export interface ReduceOptions<T extends ScalarName = ScalarName> extends AlgorithmOptions {
  /** The value that changes nothing, such as 1 for `'a * b'`. It may be combined in any number of times. */
  readonly identity: Value<T>;
}

type Scalars = DeviceBuffer<ScalarName>;
type Lanes = ArrayLike<number | bigint>;

/** What to fold, and how. */
interface Reduction {
  /** The type of the items and of the result. */
  readonly type: ElementType & string;
  /** An item, from the elements `x` and `y` and the index `i`. */
  readonly item: string;
  /** Functions that `item` calls. */
  readonly helpers?: string;
  readonly operator: Operator;
  readonly identity: unknown;
  /** Gives the total of each group, for the caller to fold, which saves a launch. */
  readonly partial?: boolean;
}

const OPTIONS = optionNames();
const REDUCE_OPTIONS = optionNames('identity');

/** Gives the lanes of the result. */
async function fold(job: Job, buffers: readonly Scalars[], reduction: Reduction): Promise<Lanes> {
  const { type, item, helpers = '', operator, identity, partial } = reduction;
  const { length, type: element } = buffers[0]!;
  const inputs = buffers.map((buffer, at) => bufferInput('xy'[at]!, buffer));
  const tiling = job.tiling('reduce', element);
  const kernels = await job.kernels({
    key: `reduce ${signatureOf(inputs)} ${item} ${operator.key}`,
    source: () =>
      withTotals(operator.monoid(), helpers + itemFunction('item', type, inputs, item), inputs, tiling) +
      FINISH,
    explain: operator.explain,
  });
  const { span, groups } = tiling.split(length);
  const totals = job.buffer(type, groups);
  job.launch(kernels.reduce!, [totals, length, span, identity, ...buffers], tiling, groups);
  if (partial) return job.read(totals, groups);
  if (groups > 1) job.launch(kernels.finish!, [totals, groups, identity], tiling, 1);
  return job.read(totals, 1);
}

/** The carry out of one word of `a + b`, whatever came into it. With no comparison, a vector unit can work it out. */
const carry = (word: string, sum: string): string =>
  `(((a.${word} & b.${word}) | ((a.${word} | b.${word}) & ~${sum})) >> 63)`;
const TWO_WORDS = `const ulong low = a.x + b.x, next = a.y + b.y + ${carry('x', 'low')};`;
const ADD_128 = `${TWO_WORDS} return (ulong2)(low, next);`;
const ADD_192 = `${TWO_WORDS} return (ulong4)(low, next, a.z + b.z + ${carry('y', 'next')}, 0);`;

/** The sum of the elements, or of the products of two buffers' elements, in as many 64-bit words as it can need. */
async function exactSum(job: Job, buffers: readonly Scalars[]): Promise<bigint> {
  const { type, length } = buffers[0]!;
  const { size, kind } = ELEMENTS[type];
  const words = Math.ceil((8 * size * buffers.length + (length <= 2 ** 32 ? 32 : 64)) / 64);
  const wide = kind === 'signed' ? 'long' : 'ulong';
  const low = buffers.length === 1 ? `(ulong)x` : `(ulong)x * (ulong)y`;
  const signOf = (word: string): string => (kind === 'signed' ? `(long)(${word}) >> 63` : '0');
  const high = words === 3 ? `mul_hi((${wide})x, (${wide})y)` : signOf(low);
  const [sumType, item, body, identity] = (
    [
      ['ulong', low, 'return a + b;', 0],
      ['ulong2', `(ulong2)(${low}, ${high})`, ADD_128, [0, 0]],
      ['ulong4', `(ulong4)(${low}, ${high}, ${signOf(high)}, 0)`, ADD_192, [0, 0, 0, 0]],
    ] as const
  )[words - 1]!;
  const operator = { key: sumType, monoid: () => monoid(sumType, body) };
  const lanes = await fold(job, buffers, { type: sumType, item, operator, identity });
  let total = 0n;
  for (let word = words - 1; word >= 0; word--) total = (total << 64n) | (lanes[word] as bigint);
  return kind === 'signed' ? BigInt.asIntN(64 * words, total) : total;
}

/** Adds up an array as a tree, in its own precision. It overwrites it. */
function addPairwise(values: Float32Array | Float64Array): number {
  for (let count = values.length; count > 1;) {
    const half = Math.ceil(count / 2);
    for (let at = half; at < count; at++) values[at - half]! += values[at]!;
    count = half;
  }
  return values[0]!;
}

async function total(
  caller: string,
  buffers: Scalars[],
  options: AlgorithmOptions,
): Promise<number | bigint> {
  const { context, type: element } = buffers[0]!;
  using job = new Job(caller, context, options, OPTIONS);
  if (!isFloating(element)) return await exactSum(job, buffers);
  const type = ELEMENTS[element].computed;
  const item = buffers.length === 1 ? 'x' : 'x * y';
  const totals = await fold(job, buffers, {
    type,
    item,
    operator: addition(type),
    identity: 0,
    partial: true,
  });
  return addPairwise(totals as Float64Array);
}

/**
 * The sum of the elements; 0 for none. A sum of integers is an exact `bigint`. A floating-point sum has the
 * accuracy of pairwise summation, and is the same on every run on one device.
 */
export async function sum<T extends ScalarName>(
  x: DeviceBuffer<T>,
  options: AlgorithmOptions = {},
): Promise<Total<T>> {
  return (await total('sum()', [checkBuffer('The buffer of sum()', x)], options)) as Total<T>;
}

/** The sum of the products of two buffers' elements, with the guarantees of {@link sum}. */
export async function dot<T extends ScalarName>(
  x: DeviceBuffer<T>,
  y: DeviceBuffer<NoInfer<T>>,
  options: AlgorithmOptions = {},
): Promise<Total<T>> {
  const subject = 'The second buffer of dot()';
  const first = checkBuffer('The first buffer of dot()', x);
  const second = checkBuffer(subject, y, first.context);
  if (second.type !== first.type)
    throw wrongType(subject, `a DeviceBuffer<'${first.type}'>, as the first is`, y);
  checkLength(subject, second, 'the first', first.length);
  return (await total('dot()', [first, second], options)) as Total<T>;
}

/** A job for a function that has no answer for an empty buffer. */
function searching(caller: string, x: Scalars, options: AlgorithmOptions): Job {
  const subject = `The buffer of ${caller}`;
  if (checkBuffer(subject, x).length === 0) throw new RangeError(`${subject} is empty, but needs an element`);
  return new Job(caller, x.context, options, OPTIONS);
}

/** Defines `rank`: an unsigned integer that is the smaller, the sooner an element is to be chosen. NaN has rank 0. */
function rankOf(type: ScalarName, greatest: boolean): string {
  const { kind, bits, size } = ELEMENTS[type];
  const [own, sign] = [`as_${bits}(x)`, `((${bits})1 << ${8 * size - 1})`];
  const flip = { unsigned: '0', signed: sign, floating: `(-(${own} >> ${8 * size - 1}) | ${sign})` }[kind];
  const rank = `${greatest ? '~' : ''}(${own} ^ ${flip})${kind === 'floating' ? ` & -(${bits})(x == x)` : ''}`;
  return `FUNCTION ${bits} rank(${type} x) { return ${rank}; }\n`;
}

/** The floating-point number that has a rank. */
function ranked(type: ScalarName, greatest: boolean, rank: bigint): number {
  const width = 8 * ELEMENTS[type].size;
  const [ordered, sign] = [greatest ? ~rank : rank, 1n << BigInt(width - 1)];
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, ordered & sign ? ordered ^ sign : ~ordered, true);
  return type === 'double' ? view.getFloat64(0, true) : view.getFloat32(0, true);
}

async function extreme(name: 'min' | 'max', x: Scalars, options: AlgorithmOptions): Promise<number | bigint> {
  using job = searching(`${name}()`, x, options);
  const { computed } = ELEMENTS[x.type];
  const greatest = name === 'max';
  // Floating-point numbers are compared by rank, which settles NaN and -0 with no branch.
  const floating = isFloating(computed);
  const [type, pick] = floating ? [ELEMENTS[computed].bits, 'min'] : [computed, name];
  const lanes = await fold(job, [x], {
    type,
    item: floating ? 'rank(x)' : 'x',
    helpers: floating ? rankOf(computed, greatest) : '',
    operator: { key: name, monoid: () => monoid(type, `return ${pick}(a, b);`) },
    identity: limitsOf(type)[pick === 'min' ? 1 : 0],
  });
  return floating ? ranked(computed, greatest, BigInt(lanes[0]!)) : lanes[0]!;
}

/** The least element, as `Math.min` finds it: NaN if there is one, and -0 before 0. An empty buffer is a `RangeError`. */
export function min<T extends ScalarName>(
  x: DeviceBuffer<T>,
  options: AlgorithmOptions = {},
): Promise<StoredValue<T>> {
  return extreme('min', x, options) as Promise<StoredValue<T>>;
}

/** The greatest element, by the rules of {@link min}. */
export function max<T extends ScalarName>(
  x: DeviceBuffer<T>,
  options: AlgorithmOptions = {},
): Promise<StoredValue<T>> {
  return extreme('max', x, options) as Promise<StoredValue<T>>;
}

const ALL_ONES = 2n ** 64n - 1n;
// It chooses by a mask, as a branch would be mispredicted half the time.
const LEAST_PAIR = `
  const ulong mask = -(ulong)((b.x < a.x) | ((b.x == a.x) & (b.y < a.y)));
  return (ulong2)(a.x ^ ((a.x ^ b.x) & mask), a.y ^ ((a.y ^ b.y) & mask));`;

/** The least pair of a rank and an index, packed into one word where they fit. */
async function position(name: 'argmin' | 'argmax', x: Scalars, options: AlgorithmOptions): Promise<number> {
  using job = searching(`${name}()`, x, options);
  const { computed, size } = ELEMENTS[x.type];
  const packed = size <= 4 && x.length <= 2 ** 32;
  const type = packed ? 'ulong' : 'ulong2';
  const body = packed ? 'return min(a, b);' : LEAST_PAIR;
  const lanes = await fold(job, [x], {
    type,
    item: packed ? '(ulong)rank(x) << 32 | (uint)i' : '(ulong2)(rank(x), i)',
    helpers: rankOf(computed, name === 'argmax'),
    operator: { key: name, monoid: () => monoid(type, body) },
    identity: packed ? ALL_ONES : [ALL_ONES, ALL_ONES],
  });
  return Number(packed ? BigInt.asUintN(32, lanes[0] as bigint) : lanes[1]);
}

/** The index of the first element that is what {@link min} gives. */
export function argmin(x: DeviceBuffer<ScalarName>, options: AlgorithmOptions = {}): Promise<number> {
  return position('argmin', x, options);
}

/** The index of the first element that is what {@link max} gives. */
export function argmax(x: DeviceBuffer<ScalarName>, options: AlgorithmOptions = {}): Promise<number> {
  return position('argmax', x, options);
}

/**
 * Folds the elements with an OpenCL C expression in `a` and `b`. It must be associative, but need not commute:
 * `a` always stands for earlier elements than `b`.
 *
 * @example `await reduce(x, 'a * b', { identity: 1 })`
 */
export async function reduce<T extends ScalarName>(
  x: DeviceBuffer<T>,
  operator: string,
  options: ReduceOptions<NoInfer<T>>,
): Promise<StoredValue<T>> {
  const buffer = checkBuffer('The buffer of reduce()', x);
  const type = ELEMENTS[buffer.type].computed;
  const reduction = {
    type,
    item: 'x',
    operator: custom('The operator of reduce()', operator, type),
    identity: checkIdentity('reduce()', type, options?.identity),
  };
  using job = new Job('reduce()', buffer.context, options, REDUCE_OPTIONS);
  return (await fold(job, [buffer], reduction))[0] as StoredValue<T>;
}
