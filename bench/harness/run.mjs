// Runs a suite's contestants one after another, each in a process of its own, and judges the medians.
//
// A row is { name, job, unit?, target?, headline?, alone?, contestants? }:
//   job          { work, ...numbers }: the function that a contestant calls, and its parameters
//   unit         of the samples, where less is better: 'µs' (the default), '%' or 'MiB'. A time is shown as a
//                rate where `job.bytes` is a mebibyte or more.
//   target       from targets.mjs
//   alone        the row gets a fresh process
//   contestants  the names of those that run the row (default: all that have the work)
//
// A contestant is started in bench/ as `COMMAND DEVICE DRIVER JOB...`, each job as JSON. For each job in turn it prints one
// line: {"samples": [...]}, {"error": "..."}, or {} where it does not have that work.
import { spawnSync } from 'node:child_process';

const effort = {
  full: { warmMs: 60, measureMs: 150, minSamples: 3 },
  quick: { warmMs: 0, measureMs: 0, minSamples: 1 },
};
const timeout = 10 * 60_000;

function median(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Gives one answer for each row. */
function runProcess([program, ...args], rows, { device, driver, quick }) {
  const jobs = rows.map(({ job }) => JSON.stringify({ ...effort.full, ...job, ...(quick && effort.quick) }));
  const child = spawnSync(program, [...args, device, driver, ...jobs], {
    cwd: new URL('..', import.meta.url),
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: Infinity,
    killSignal: 'SIGKILL',
    timeout,
  });
  const lines = (child.stdout ?? '').split('\n').filter((line) => line.startsWith('{'));
  const answers = lines.map((line) => JSON.parse(line));
  const error = `the process ended with ${child.error?.message ?? child.signal ?? `status ${child.status}`}`;
  if (child.status !== 0 && answers.length === rows.length) answers.pop();
  return rows.map((_, index) => answers[index] ?? { error });
}

function batches(rows) {
  const together = rows.filter((row) => !row.alone);
  return [together, ...rows.filter((row) => row.alone).map((row) => [row])].filter(
    (batch) => batch.length > 0,
  );
}

/** Measures `rows` and gives plain data: each row's figures by contestant, and its verdict. */
export function runSuite(contestants, rows, setting) {
  const start = performance.now();
  const results = rows.map((row) => ({ unit: 'µs', ...row, figures: {} }));
  const present = [];
  const absent = [];
  const failures = [];

  for (const { name, role, locate } of contestants) {
    const own = results.filter((row) => row.contestants?.includes(name) ?? true);
    if (own.length === 0) continue;
    const { command, absent: reason } = locate();
    if (!command) {
      absent.push({ name, reason });
      continue;
    }
    present.push({ name, role });
    for (const batch of batches(own)) {
      runProcess(command, batch, setting).forEach(({ samples, error }, index) => {
        const row = batch[index];
        if (samples) {
          const [min, max] = [Math.min(...samples), Math.max(...samples)];
          row.figures[name] = { median: median(samples), min, max, samples: samples.length };
        } else if (error || role === 'product') {
          failures.push({ contestant: name, row: row.name, error: error ?? `no work named ${row.job.work}` });
        }
      });
    }
  }

  const ours = present.find(({ role }) => role === 'product').name;
  const judged = results.map(({ name, job, unit, figures, target }) => {
    const figure = figures[ours]?.median;
    const peers = present.filter(({ role }) => role === 'peer').map((peer) => figures[peer.name]?.median);
    const find = (other) =>
      (figures[other] ?? results.find((row) => row.name === other)?.figures[ours])?.median;
    const verdict = target && {
      text: target.text,
      met: figure === undefined ? undefined : target.met(figure, { peers, find }),
    };
    return { name, job, unit, figures, target: verdict };
  });
  return {
    contestants: present,
    absent,
    failures,
    rows: judged,
    seconds: (performance.now() - start) / 1000,
  };
}
