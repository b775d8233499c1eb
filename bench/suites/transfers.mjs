import { size } from '../harness/report.mjs';
import { faster, level, nearFloor } from '../harness/targets.mjs';

export { everyone as contestants } from '../core/contestants.mjs';

const [KiB, MiB, GiB] = [2 ** 10, 2 ** 20, 2 ** 30];
const sizes = [64, 1001, 4 * KiB, 64 * KiB + 1, MiB, 4 * MiB + 3, 16 * MiB, 50_000_017, 256 * MiB, GiB];
const wording = { write: 'Write', read: 'Read', fresh: 'Read into a new array' };

function row(direction, bytes, target, pinned = 0) {
  const count = Math.min(50, Math.ceil(MiB / bytes));
  // The first size also warms up the JavaScript compiler.
  const warmMs = bytes === sizes[0] ? 100 : 30;
  return {
    name: `${wording[direction]}, ${size(bytes)}${pinned ? ', pinned' : ''}`,
    job: { work: 'transfer', direction, bytes, pinned, count, warmMs, measureMs: 40 },
    target,
  };
}

export function rows({ kind, quick, maxBytes }) {
  const gpu = kind === 'gpu';
  const large = quick ? 16 * MiB : 256 * MiB;
  return sizes
    .filter((bytes) => bytes <= (quick ? large : maxBytes))
    .flatMap((bytes) => {
      const target = (ratio) => (gpu && bytes === large ? faster(ratio, 'node-3d') : level());
      const pinned = (direction) => row(direction, bytes, gpu ? nearFloor(0.95) : level(), 1);
      return [
        row('write', bytes, target(4)),
        row('read', bytes, target(2.5)),
        ...(bytes <= large ? [row('fresh', bytes, level())] : []),
        ...(bytes === large ? [pinned('write'), pinned('read')] : []),
      ];
    });
}
