// Runs one job, from its options to its final state.
import { checkInteger, checkOptions, outOfRange, wrongType } from '../errors/misuse';
import { canonical, pathOf, sha256 } from '../stored/files';
import { checkAborted, checkDuration, checkKinds, SEARCH_KEYS } from '../tune/options';
import { Checkpoint, type Position } from './checkpoint';
import type { IndexRange, ReduceJob } from './job';
import { type Member, onEach } from './member';
import { Pace } from './pace';
import { commonGrain, Plan, type Task } from './plan';
import type { PoolProgram } from './pool-program';
import { Meter } from './progress';
import { Hand, Schedule } from './schedule';
import { encode } from './wire';

type AnyJob<State> = ReduceJob<IndexRange, object, State>;

export const JOB_KEYS =
  'range args local workPerItem step launchTime tune checkpoint onProgress signal'.split(' ');

/** Milliseconds between looks for overdue pieces, and between reports of progress. */
const [TICK, REPORT_INTERVAL] = [10, 100];

function boundsOf(range: unknown): [start: bigint, end: bigint, index: (value: bigint) => number | bigint] {
  const subject = "The option 'range'";
  const ends: unknown[] = Array.isArray(range) ? range : [typeof range === 'bigint' ? 0n : 0, range];
  const kind = typeof ends[0];
  if (ends.length !== 2 || typeof ends[1] !== kind || (kind !== 'number' && kind !== 'bigint'))
    throw wrongType(subject, 'an end or [start, end], in numbers or in bigints', range);
  if (kind === 'number' && ![...ends, Number(ends[1]) - Number(ends[0])].every(Number.isSafeInteger))
    throw outOfRange(subject, 'in whole numbers below 2^53, or in bigints', range);
  const [start, end] = ends.map((each) => BigInt(each as bigint)) as [bigint, bigint];
  if (end < start) throw outOfRange(subject, 'one that does not end before it starts', range);
  return [start, end, kind === 'number' ? Number : (value) => value];
}

function check<State>(kernel: string, job: AnyJob<State>): void {
  if (typeof kernel !== 'string') throw wrongType('The name of a kernel', 'a string', kernel);
  for (const name of ['args', 'reduce'] as const) {
    if (typeof job[name] !== 'function') throw wrongType(`The option '${name}'`, 'a function', job[name]);
  }
  checkKinds(job, { until: 'function', onProgress: 'function' });
  checkDuration('launchTime', job.launchTime);
  if (job.step !== undefined) checkInteger("The option 'step'", job.step, 1);
  if (job.tune !== undefined) checkOptions("The option 'tune'", job.tune, SEARCH_KEYS);
  checkAborted(job.signal);
}

/** Rejects as soon as the signal aborts. The work goes on unheard. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal!.reason as Error);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort, { once: true });
    void work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}

/** Identical devices take turns, so that the first searches and the others find its result stored. */
function inTurns(): <T>(member: Member, step: () => Promise<T>) => Promise<T> {
  const turns = new Map<string, Promise<unknown>>();
  return ({ device }, step) => {
    const turn = (turns.get(device.key) ?? Promise.resolve()).then(step, step);
    turns.set(device.key, turn);
    return turn;
  };
}

/** A digest of what decides a job's result, whatever its devices. The first index stands for the arguments of all. */
async function identityOf(task: Task, method: string, plans: Map<Member, Plan>): Promise<string> {
  const { program, kernel, start, end } = task;
  const count = Math.min(Number(end - start), task.step ?? 1);
  const describe = async (member: Member): Promise<string> => {
    const args = Object.entries(plans.get(member)!.argumentsOf({ start, count, local: 1, groups: 1 }));
    const digests = args.map(async ([name, each]) => [
      name,
      'replica' in each ? await member.call('digest', each.replica) : each,
    ]);
    const described = Object.fromEntries((await Promise.all(digests)) as [string, unknown][]);
    return sha256(canonical(encode([method, await program.identity(), kernel, start, end, described])));
  };
  return Promise.any([...plans.keys()].map(describe)).catch(({ errors }: AggregateError) => {
    throw errors[0];
  });
}

export async function execute<State>(
  program: PoolProgram,
  method: string,
  kernel: string,
  job: AnyJob<State>,
): Promise<State> {
  check(kernel, job);
  program.checkAlive();
  const { pool } = program;
  const { signal, launchTime = 10 } = job;
  const [start, end, index] = boundsOf(job.range);
  const path = job.checkpoint === undefined ? undefined : pathOf("The option 'checkpoint'", job.checkpoint);
  const args: Task['args'] = (chunk) => job.args({ ...chunk, start: index(chunk.start) });
  const task: Task = { ...job, program, kernel, start, end, launchTime, args };
  const everywhere = (
    members: Iterable<Member>,
    step: (member: Member) => Promise<Plan>,
  ): Promise<Map<Member, Plan>> =>
    unlessAborted(
      onEach([...members], step, (member, error) => signal?.aborted || pool.warn(member.failure(error))),
      signal,
    );

  let plans = await everywhere(program.members, (member) => Plan.make(task, member));
  const checkpoint =
    path && new Checkpoint<State>(path, await unlessAborted(identityOf(task, method, plans), signal));
  const resumed = (checkpoint && (await checkpoint.load())) || { next: start, state: job.initial };
  // Saving now shows a path that cannot be written before any work depends on it.
  if (checkpoint) await checkpoint.save(resumed);
  if (job.tune) {
    const [untuned, inTurn] = [plans, inTurns()];
    plans = await everywhere(plans.keys(), (member) => inTurn(member, () => untuned.get(member)!.tuned()));
  }

  const grain = commonGrain([job.step ?? 1, ...[...plans.values()].flatMap((plan) => plan.grains)]);
  const hands = [...plans].map(
    ([member, plan]) => new Hand(member, new Pace(launchTime, grain, member.device.computeUnits), plan.run),
  );
  const schedule = new Schedule(hands, resumed.next, end, pool.warn);
  const meter = new Meter(resumed.next - start, end - start);
  const report = (): void => {
    const done = resumed.next - start + schedule.done;
    const devices = hands.map(({ member: { device }, pace, done, error }) => {
      return {
        device,
        done,
        rate: pace.rate * 1000,
        chunkSize: pace.size,
        launchTime: pace.launchTime,
        error,
      };
    });
    job.onProgress?.({ done: index(done), total: index(end - start), ...meter.read(done), devices });
  };

  let reportedAt = performance.now();
  const timer = setInterval(() => {
    try {
      program.checkAlive();
      schedule.deal();
      if (performance.now() - reportedAt < REPORT_INTERVAL) return;
      reportedAt = performance.now();
      report();
    } catch (error) {
      schedule.stop(error);
    }
  }, TICK);
  const abort = (): void => schedule.stop(signal!.reason);
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();
  try {
    const state = await gather(schedule, job, index, resumed, checkpoint || undefined);
    report();
    if (checkpoint) await checkpoint.remove();
    return state;
  } finally {
    clearInterval(timer);
    signal?.removeEventListener('abort', abort);
    schedule.stop(undefined);
  }
}

async function gather<State>(
  schedule: Schedule,
  job: AnyJob<State>,
  index: (value: bigint) => number | bigint,
  position: Position<State>,
  checkpoint: Checkpoint<State> | undefined,
): Promise<State> {
  for (;;) {
    // After an error from `reduce` the state may be half changed, so only the schedule's errors lead to a save.
    const piece = await schedule.next().catch(async (error) => {
      await checkpoint?.save(position);
      throw error;
    });
    if (!piece) return position.state;
    const { start, count, outputs, hand } = piece;
    const state = await job.reduce(position.state, {
      start: index(start),
      count,
      outputs,
      device: hand.member.device,
    });
    if (job.until?.(state)) return state;
    position = { next: start + BigInt(count), state };
    if (checkpoint?.due) await checkpoint.save(position);
  }
}
