import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expectSame, sample } from '../../harness/worker.mjs';
import { hostArray, items, repeatedTransfer, tally } from './fixtures.mjs';

/** What the `spin` kernel stores: its step applied `rounds` times, by repeated squaring. */
function spinResult(rounds) {
  let [state, scale, shift] = [1, 1664525, 1013904223];
  for (let left = rounds; left > 0; left >>>= 1) {
    if (left & 1) state = (Math.imul(state, scale) + shift) | 0;
    [scale, shift] = [Math.imul(scale, scale), (Math.imul(shift, scale) + shift) | 0];
  }
  return state;
}

async function expectStored(api, buffer, value) {
  const stored = new Uint32Array(1);
  await api.read(buffer, stored);
  expectSame(stored, Uint32Array.of(value));
}

let roundsPerMs;

async function calibrate(api, buffer) {
  // The first launch also compiles, so it tells nothing.
  for (let rounds = 1; ; rounds *= 4) {
    const start = performance.now();
    api.spin(buffer, rounds);
    await api.finish();
    const ms = performance.now() - start;
    if (rounds > 1 && ms > 20) return rounds / ms;
  }
}

/** A kernel that runs for about `ms`, and the check of its result. */
async function longKernel(api, ms) {
  const buffer = api.create('uint', 1);
  roundsPerMs ??= await calibrate(api, buffer);
  let rounds = Math.ceil(roundsPerMs * ms);
  return {
    start: () => api.spin(buffer, ++rounds),
    check: () => expectStored(api, buffer, spinResult(rounds)),
  };
}

/** The most microseconds for which the event loop was busy between two ticks of a 1 ms timer. */
async function longestStall(operation) {
  await sleep(1);
  let longest = 0;
  let last = performance.eventLoopUtilization().active;
  const tick = () => {
    const { active } = performance.eventLoopUtilization();
    longest = Math.max(longest, active - last);
    last = active;
  };
  const timer = setInterval(tick, 1);
  try {
    await operation();
    tick();
  } finally {
    clearInterval(timer);
  }
  return longest * 1000;
}

/** What is done behind the long kernel. Each gives `act`, and perhaps `prepare` for every sample and a final `check`. */
const actions = {
  read: ({ size }, api) => repeatedTransfer(api, hostArray(size), 'read'),
  write: ({ size }, api) => repeatedTransfer(api, hostArray(size), 'write'),

  async dispose({ size }, api) {
    const { y, next, check } = await tally(api);
    let buffer;
    function prepare() {
      buffer = api.create('uint', size / 4);
      api.addThrough(next(), buffer, y, items);
      return api.finish();
    }
    return { prepare, act: () => api.dispose(buffer), check };
  },

  build(job, api) {
    const buffer = api.create('uint', 1);
    // A new constant each time defeats the driver's own cache.
    let value = randomInt(2 ** 30);
    return {
      act: () => api.buildAndRun(`kernel void store(global uint *y) { y[0] = ${++value}; }`, buffer),
      check: () => expectStored(api, buffer, value),
    };
  },

  async launches({ count }, api) {
    const { x, y, next, check } = await tally(api);
    function act() {
      for (let i = 0; i < count; i++) api.add4(next(), x, y, items);
    }
    return { act, check };
  },
};

export async function stall(job, api) {
  const kernel = await longKernel(api, job.kernelMs);
  const { prepare, act, check } = await actions[job.action](job, api);
  const samples = await sample(job, async () => {
    await prepare?.();
    return longestStall(async () => {
      kernel.start();
      await act();
      await api.finish();
    });
  });
  await kernel.check();
  await check();
  return samples;
}

/** The percentage of one core that the process uses during `operation`. */
async function cpuShare(operation) {
  const [start, before] = [performance.now(), process.cpuUsage()];
  await operation();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 10 / (performance.now() - start);
}

export async function cpuWaiting(job, api) {
  const kernel = await longKernel(api, job.kernelMs);
  const samples = await sample(job, () => cpuShare(() => (kernel.start(), api.finish())));
  await kernel.check();
  return samples;
}

export async function cpuIdle(job, api) {
  const { x, y, next, check } = await tally(api);
  await api.run(next(), x, y, items);
  const samples = await sample(job, () => cpuShare(() => sleep(job.idleMs)));
  await check();
  return samples;
}
