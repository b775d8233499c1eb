import { outOfRange, wrongType } from '../errors/misuse';
import { isList } from './codec';

const INFINITY = 0x7c00;
const NAN = 0x7e00;
const SIGN = 0x8000;
const ONE = 0x400;

/** Magnitudes from here up round to infinity: it is half-way from the largest half, 65504, to 2^16. */
export const HALF_OVERFLOW = 65520;

/** The bits of the half nearest to `value`. It rounds once, from the double, so no tie is made on the way. */
export function halfBits(value: number): number {
  if (Number.isNaN(value)) return NAN;
  const sign = value < 0 || Object.is(value, -0) ? SIGN : 0;
  const magnitude = Math.abs(value);
  if (magnitude >= HALF_OVERFLOW) return sign | INFINITY;
  // The exponent above the smallest, which subnormals share. Scaling by a power of two is exact.
  const exponent = Math.max(0, 31 - Math.clz32(magnitude * 2 ** 14));
  const units = (magnitude * 2 ** 24) / (1 << exponent);
  const nearest = Math.round(units);
  const even = nearest - units === 0.5 ? nearest & ~1 : nearest;
  return sign | (exponent * ONE + even);
}

/** The number that the bits of a half stand for. */
export function halfValue(bits: number): number {
  const sign = bits & SIGN ? -1 : 1;
  const exponent = (bits & INFINITY) / ONE;
  const fraction = bits & (ONE - 1);
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return (sign * (exponent ? (ONE + fraction) * (1 << (exponent - 1)) : fraction)) / 2 ** 24;
}

/** Rounds numbers to the bits that a `half` buffer holds: to nearest, ties to even, and past 65504 to infinity. */
export function toHalf(values: ArrayLike<number>): Uint16Array {
  if (!isList(values)) throw wrongType('The argument of toHalf', 'an array of numbers', values);
  const bits = new Uint16Array(values.length);
  for (let i = 0; i < bits.length; i++) {
    const value = values[i];
    if (typeof value !== 'number') throw wrongType(`Element ${i} given to toHalf`, 'a number', value);
    bits[i] = halfBits(value);
  }
  return bits;
}

/** The exact values of the bits that a `half` buffer holds. */
export function fromHalf(bits: ArrayLike<number>): Float32Array {
  if (!isList(bits)) throw wrongType('The argument of fromHalf', 'a Uint16Array', bits);
  const values = new Float32Array(bits.length);
  for (let i = 0; i < values.length; i++) {
    const item = bits[i]!;
    if (typeof item !== 'number' || (item & 0xffff) !== item) {
      throw outOfRange(`Element ${i} given to fromHalf`, 'the 16 bits of a half', item);
    }
    values[i] = halfValue(item);
  }
  return values;
}
