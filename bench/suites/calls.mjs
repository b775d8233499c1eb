import { inNode } from '../core/contestants.mjs';
import { faster, level, nearFloor } from '../harness/targets.mjs';

export { everyone as contestants } from '../core/contestants.mjs';

export function rows({ kind }) {
  const gpu = kind === 'gpu';
  // 500 launches fit in every driver's queue, so the calling thread never waits for the device.
  const issue = (count) => ({ work: 'launch', arguments: count, count: 500, finished: 0, warmMs: 120 });
  const rate = (count) => ({ work: 'launch', arguments: count, count: 2000, finished: 1 });
  const awaited = (work, callers) => ({ work, callers, count: callers === 1 ? 100 : 500 });
  const temporary = (uninitialized) => ({ work: 'temporaryBuffer', count: 200, uninitialized });
  const latency = gpu ? faster(3, 'node-3d') : level('node-3d');
  const concurrent = { contestants: inNode.map(({ name }) => name), target: level('node-3d') };
  const pooled = gpu ? faster(2, 'node-3d') : undefined;

  return [
    {
      name: 'Calling thread per launch, 4 arguments',
      job: issue(4),
      target: faster(gpu ? 20 : 10, 'node-3d'),
      headline: true,
    },
    {
      name: 'Launch rate, 4 arguments',
      job: rate(4),
      target: nearFloor(1 / (gpu ? 1.15 : 1.25)),
      headline: true,
    },
    { name: 'Awaited launch', job: awaited('awaitedLaunch', 1), target: latency, headline: true },
    {
      name: 'Awaited 4 KiB write, launch, read',
      job: awaited('roundTrip', 1),
      target: latency,
      headline: true,
    },
    { name: 'Calling thread per launch, 1 argument', job: issue(1), target: level() },
    { name: 'Calling thread per launch, 20 arguments', job: issue(20), target: level() },
    { name: 'Launch rate, 1 argument', job: rate(1), target: level() },
    { name: 'Launch rate, 20 arguments', job: rate(20), target: level() },
    { name: 'Awaited launch, 100 callers', job: awaited('awaitedLaunch', 100), ...concurrent },
    { name: 'Awaited 4 KiB write, launch, read, 100 callers', job: awaited('roundTrip', 100), ...concurrent },
    { name: 'Create, use, dispose 1 MiB', job: temporary(0), target: pooled },
    { name: 'Create, use, dispose 1 MiB, uninitialized', job: temporary(1), target: pooled },
  ];
}
