// Prints a suite's results as a Markdown table.

const digits = (value) => String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

/** A count of bytes, in the largest binary unit that divides it. */
export function size(bytes) {
  const power = [3, 2, 1, 0].find((each) => bytes % 1024 ** each === 0);
  return `${(bytes / 1024 ** power).toLocaleString('en')} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

function show(value, { unit, job }) {
  if (unit !== 'µs') return `${value.toFixed(1)} ${unit}`;
  if (job.bytes >= 2 ** 20) return `${digits(job.bytes / value / 1000)} GB/s`;
  return value >= 1000 ? `${digits(value / 1000)} ms` : `${digits(value)} µs`;
}

function printTable(lines) {
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  for (const line of lines.toSpliced(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  )) {
    console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`);
  }
}

/** Prints what `runSuite` gave, under the suite's name. */
export function printSuite({ suite, contestants, absent, failures, rows, seconds }) {
  const ours = contestants.find(({ role }) => role === 'product').name;

  function cell(row, name) {
    if (failures.some((each) => each.contestant === name && each.row === row.name)) return 'FAILED';
    const value = row.figures[name]?.median;
    if (value === undefined) return '';
    const ratio = value / row.figures[ours]?.median;
    const comparable = name !== ours && row.unit === 'µs' && Number.isFinite(ratio);
    return show(value, row) + (comparable ? ` (${digits(ratio)}x)` : '');
  }
  const verdict = ({ text, met }) => [text, { true: 'met', false: 'MISSED', undefined: 'not measured' }[met]];

  console.log(`\n${suite} (${seconds.toFixed(1)} s)\n`);
  printTable([
    ['Work', ...contestants.map(({ name }) => name), 'Target', 'Result'],
    ...rows.map((row) => [
      row.name,
      ...contestants.map(({ name }) => cell(row, name)),
      ...(row.target ? verdict(row.target) : ['', '']),
    ]),
  ]);
  for (const { name, reason } of absent) console.log(`${name} is absent: ${reason}.`);
  for (const { contestant, row, error } of failures) console.log(`${contestant} FAILED '${row}': ${error}`);
}
