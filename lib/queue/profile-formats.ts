// A recording as a table for people, and as a trace in the Trace Event Format that Perfetto reads.
import type { ProfileTotal, Recording } from './recording';

const HEADINGS = ['Operation', 'Count', 'Total ms', 'Share', 'Mean ms', 'Min ms', 'Max ms', 'MiB', 'GB/s'];

export function formatSummary(totals: readonly ProfileTotal[]): string {
  const all = totals.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
  const rows = totals.map(({ name, count, milliseconds, shortest, longest, bytes }) => [
    name,
    String(count),
    milliseconds.toFixed(3),
    `${(all && (100 * milliseconds) / all).toFixed(1)}%`,
    ...[milliseconds / count, shortest, longest].map((time) => time.toFixed(3)),
    bytes ? (bytes / 2 ** 20).toFixed(2) : '',
    bytes && milliseconds ? (bytes / milliseconds / 1e6).toFixed(2) : '',
  ]);
  const table = [HEADINGS, ...rows];
  const widths = HEADINGS.map((_, at) => table.reduce((most, row) => Math.max(most, row[at]!.length), 0));
  const pad = (cell: string, at: number): string =>
    at ? cell.padStart(widths[at]!) : cell.padEnd(widths[at]!);
  return table.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** The text of a trace, in pieces. Each device is a process, each lane a thread, and times are `performance.now()`'s. */
export function* formatTrace(recording: Recording): Generator<string> {
  let piece = '{"displayTimeUnit":"ns","traceEvents":[';
  let separator = '\n';
  for (const event of traceEvents(recording)) {
    piece += separator + JSON.stringify(event);
    separator = ',\n';
    if (piece.length < 2 ** 16) continue;
    yield piece;
    piece = '';
  }
  yield `${piece}\n]}\n`;
}

function* traceEvents(recording: Recording): Generator<object> {
  // The recording may go on while the trace is being written.
  const offsets = new Map(recording.offsets);
  const tracks = [...recording.tracks.values()].map((entries) => [...entries]);
  const devices = [...offsets.keys()];
  for (const [at, { name }] of devices.entries())
    yield { ph: 'M', name: 'process_name', pid: at + 1, args: { name } };
  for (const [at, entries] of tracks.entries()) {
    const { device, queue } = entries[0]!;
    const where = { pid: devices.indexOf(device) + 1, tid: devices.length + at + 1 };
    yield { ph: 'M', name: 'thread_name', ...where, args: { name: queue } };
    const offset = offsets.get(device)!;
    let free = 0;
    for (const { name, kind, queued, start, end, bytes, global, local } of entries) {
      // A viewer drops a slice that overlaps the one before it, as a device's pipelining can make it do.
      const from = Math.max(free, Number(start + offset));
      free = Math.max(from, Number(end + offset));
      const waitedMicroseconds = Number(start - queued) / 1e3;
      const args = {
        bytes: bytes || undefined,
        global: global?.join(' x '),
        local: local?.join(' x '),
        waitedMicroseconds,
      };
      yield { ph: 'X', name, cat: kind, ...where, ts: from / 1e3, dur: (free - from) / 1e3, args };
    }
  }
}
