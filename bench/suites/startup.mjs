import { product } from '../harness/contestants.mjs';
import { atMost, faster } from '../harness/targets.mjs';

export const contestants = [product(new URL('../core/startup.mjs', import.meta.url))];

export function rows() {
  const load = (name, probe) => ({
    name,
    job: { work: 'load', probe, minSamples: 7 },
    target: atMost(15_000, '15 ms'),
  });
  const uncached = 'Build and run, no cache';
  return [
    load("require('opencl-ts')", 'require.cjs'),
    load("import 'opencl-ts'", 'import.mjs'),
    { name: uncached, job: { work: 'build', cached: 0 } },
    { name: 'Build and run, second process', job: { work: 'build', cached: 1 }, target: faster(2, uncached) },
  ];
}
