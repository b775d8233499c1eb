import { size } from '../harness/report.mjs';
import { atMost } from '../harness/targets.mjs';

export { inNode as contestants } from '../core/contestants.mjs';

export function rows({ kind, quick, maxBytes }) {
  const kernelMs = quick ? 20 : 112;
  const big = Math.min(maxBytes, (quick ? 16 : 256) * 2 ** 20);
  const stall = (name, job) => ({
    name: `Longest stall behind a ${kernelMs} ms kernel: ${name}`,
    job: { work: 'stall', kernelMs, ...job },
    target: atMost(2000, '2 ms'),
  });
  const waiting = { job: { work: 'cpuWaiting', kernelMs }, unit: '%' };

  return [
    stall(`read ${size(big)}`, { action: 'read', size: big }),
    stall(`write ${size(big)}`, { action: 'write', size: big }),
    stall(`dispose ${size(big / 4)}`, { action: 'dispose', size: big / 4 }),
    stall('build', { action: 'build' }),
    stall('5,000 launches', { action: 'launches', count: 5000 }),
    kind === 'gpu'
      ? { name: 'CPU while awaiting a kernel', ...waiting, target: atMost(10, '10%') }
      : {
          name: "CPU while awaiting a kernel, with the kernel's own core",
          ...waiting,
          target: atMost(110, '110%'),
        },
    { name: 'CPU while idle', job: { work: 'cpuIdle', idleMs: 100 }, unit: '%', target: atMost(1, '1%') },
  ];
}
