import { size } from '../harness/report.mjs';
import { atMost } from '../harness/targets.mjs';

export { inNode as contestants } from '../core/contestants.mjs';

export function rows({ quick, maxBytes }) {
  const big = Math.min(maxBytes, (quick ? 16 : 256) * 2 ** 20);
  const flat = (work, count, things) => ({
    name: `Growth over ${count.toLocaleString('en')} ${things}`,
    job: { work, count },
    unit: 'MiB',
    target: atMost(8, '8 MiB'),
    contestants: ['opencl-ts'],
    alone: true,
  });

  return [
    {
      name: `Peak memory to write and read ${size(big)}`,
      job: { work: 'peakMemory', size: big },
      unit: 'MiB',
      alone: true,
    },
    flat('launchGrowth', quick ? 20_000 : 1_000_000, 'launches'),
    flat('bufferGrowth', quick ? 2000 : 100_000, 'buffers'),
  ];
}
