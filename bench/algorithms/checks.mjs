// Checks of each function's result, from its inputs. Every array holds plain numbers.
import { BYTES, FLOATING } from './functions.mjs';

const TOLERANCE = { half: 1e-3, float: 1e-5, double: 1e-9 };

function expectNear(actual, expected, tolerance = 0) {
  if (Math.abs(Number(actual) - expected) <= tolerance * expected) return;
  throw new Error(`wrong result: expected ${expected}, got ${actual}`);
}

function expectThat(right, what) {
  if (!right) throw new Error(`wrong result: expected ${what}`);
}

function sumOf(x) {
  let total = 0;
  for (let i = 0; i < x.length; i++) total += x[i];
  return total;
}

function dotOf(x, y) {
  let total = 0;
  for (let i = 0; i < x.length; i++) total += x[i] * y[i];
  return total;
}

function argmaxOf(x) {
  let best = 0;
  for (let i = 1; i < x.length; i++) if (x[i] > x[best]) best = i;
  return best;
}

/** A sum that does not depend on the order, and that changes with any one element. */
function fingerprint(x) {
  const words = new Int32Array(x.buffer, x.byteOffset, x.byteLength / 4);
  let total = 0;
  for (let i = 0; i < words.length; i++) total = (total + Math.imul(words[i], (words[i] >>> 7) | 1)) | 0;
  return total;
}

function expectMoments(x, mean, variance) {
  const [seen, square] = [sumOf(x) / x.length, dotOf(x, x) / x.length];
  expectThat(Math.abs(seen - mean) < 0.2 * Math.sqrt(variance), `a mean of ${mean}`);
  expectNear(square - seen ** 2, variance, 0.2);
}

/** The least value of an integer type, and how many values it has. */
function rangeOf(type) {
  const values = 2 ** (8 * BYTES[type]);
  return [type.startsWith('u') ? 0 : -values / 2, values];
}

export const checks = {
  map(result, [a, b, c], type) {
    // A small half has only a few bits.
    const [tolerance = 0, floor] = [TOLERANCE[type], type === 'half' ? 1 : 0];
    for (let i = 0; i < a.length; i++)
      expectNear(result[i] + floor, a[i] * b[i] + c[i] * 2 + floor, tolerance);
  },
  sum: (result, [x], type) => expectNear(result, sumOf(x), TOLERANCE[type]),
  dot: (result, [x, y], type) => expectNear(result, dotOf(x, y), TOLERANCE[type]),
  max: (result, [x]) => expectNear(result, x[argmaxOf(x)]),
  argmax: (result, [x]) => expectNear(result, argmaxOf(x)),
  reduce: (result, inputs) => checks.max(result, inputs),
  scan(result, [x], type) {
    const [least, values] = FLOATING.includes(type) ? [0, Infinity] : rangeOf(type);
    const tolerance = TOLERANCE[type] ?? 0;
    for (let i = 0, total = 0; i < x.length; i++) {
      total += x[i];
      if (total >= least + values) total -= values;
      if (result[i] !== total) expectNear(result[i], total, tolerance);
    }
  },
  filter(result, [x]) {
    let kept = 0;
    for (let i = 0; i < x.length; i++) if (x[i] > 50) expectNear(result[kept++], x[i]);
    expectNear(result.length, kept);
  },
  sort(result, [x]) {
    for (let i = 1; i < x.length; i++) expectThat(result[i - 1] <= result[i], 'ascending keys');
    expectThat(fingerprint(result) === fingerprint(x), 'the same keys');
  },
  argsort(result, [x]) {
    // Pairs of a key and an index that strictly ascend have no index twice.
    for (let i = 1; i < x.length; i++) {
      const [before, after] = [x[result[i - 1]], x[result[i]]];
      expectThat(before < after || (before === after && result[i - 1] < result[i]), 'a stable order');
    }
  },
  histogram(result, [x]) {
    const counts = new Uint32Array(256);
    for (let i = 0; i < x.length; i++) counts[Math.floor(2 * x[i])]++;
    counts.forEach((count, bin) => expectNear(result[bin], count));
  },
  random(result, _, type) {
    const [least, values] = FLOATING.includes(type) ? [0, 1] : rangeOf(type);
    expectMoments(result, least + values / 2, values ** 2 / 12);
  },
  normal: (result) => expectMoments(result, 0, 1),
};
