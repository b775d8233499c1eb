import { Device } from 'opencl-ts';
import { product } from '../harness/contestants.mjs';
import { atMost } from '../harness/targets.mjs';

export const contestants = [product(new URL('../pool/pool.mjs', import.meta.url))];

const cpu = (await Device.list()).find(({ type }) => type === 'cpu');
const divisible = cpu?.info.partitionProperties.includes('equally') && cpu.info.maxComputeUnits > 1;

export function rows({ quick }) {
  const row = (name, work, headline) => ({
    name: `Pool of ${name}: rate lost against the sum of separate rates`,
    job: { work, milliseconds: quick ? 50 : 500, rounds: quick ? 1 : 3 },
    unit: '%',
    target: atMost(10, '10%'),
    headline,
  });
  return [
    row('every device', 'everyDevice', true),
    ...(divisible ? [row("a CPU's two halves", 'cpuHalves', false)] : []),
  ];
}
