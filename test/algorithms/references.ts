// What the algorithms should give, in plain JavaScript.

// In Jest's sandbox each use of a global is slow.
const [{ Math, Number }, { is }] = [globalThis, Object];

export function count(values, bins: number, [low, high]: number[]) {
  const edge = (bin: number) => low + ((high - low) * bin) / bins;
  const counts = new Uint32Array(bins);
  for (const value of values) {
    if (!(value >= low && value <= high)) continue;
    let bin = Math.min(bins - 1, Math.floor(((Number(value) - low) / (high - low)) * bins));
    while (value < edge(bin)) bin--;
    while (bin < bins - 1 && value >= edge(bin + 1)) bin++;
    counts[bin]++;
  }
  return counts;
}

export function prefixes(values, combine, total, exclusive = false) {
  return Array.from(values, (value) => {
    const before = total;
    total = combine(total, value);
    return exclusive ? before : total;
  });
}
export const add = (a, b) => a + b;
export const FILL_FORWARD = { operator: 'b != 0 ? b : a', identity: 0 };
export const fillForward = (a, b) => (b != 0 ? b : a);

/** The order of a typed array's `sort`. */
function compare(a, b) {
  if (a !== a || b !== b) return Number(a !== a) - Number(b !== b);
  return a < b ? -1 : a > b ? 1 : Number(is(b, -0)) - Number(is(a, -0));
}

export const stableOrder = (keys, sign: number) =>
  Array.from(keys, (_, i) => i).sort((i, j) => sign * compare(keys[i], keys[j]));
