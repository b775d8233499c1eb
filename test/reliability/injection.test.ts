// Fails each driver call of each stop of the tour in turn. OPENCL_TS_TEST_LONG=1 leaves none out; otherwise
// each function is failed once.
import { setTimeout as sleep } from 'node:timers/promises';
import { Context, type Device, leakReport, OpenCLError, Platform } from 'opencl-ts';
import { explore } from '../../lib/devices/discovery';
import { type Effects, ScriptedDriver } from '../scripted';
import { fullyFeatured } from './devices';
import { STOPS } from './tour';

const long = process.env.OPENCL_TS_TEST_LONG === '1';

/** Calls whose failure may pass unreported: a query that is then `undefined`, a hint, a release, or one that is tried again. */
const HARMLESS = /^cl(Get|Release|SetEventCallback|SVM|Finish)/;

type Fault = [name: string, nth: number, effects: Effects, lasting?: boolean];

/** Found anew each time, so that no answer of the driver is remembered. */
async function findDevice(driver: ScriptedDriver): Promise<Device> {
  return new Platform((await explore(driver.library, true)).found[0]).devices()[0];
}

const causes = (error): unknown[] =>
  error.name === 'SuppressedError'
    ? [error.error, error.suppressed].flatMap(causes)
    : (error.errors ?? [error]);

/** Runs a stop in a context of its own. Returns every error that the program or its user hears of. */
async function visit(device: Device, stop: (context: Context) => Promise<unknown>) {
  const errors: unknown[] = [];
  const warnings = jest.spyOn(process, 'emitWarning').mockImplementation((text) => void errors.push(text));
  const trip = async () => {
    await using context = await Context.create(device);
    await stop(context);
  };
  const limit = new AbortController();
  const hang = sleep(20_000, 0, limit).then(() => Promise.reject(new Error('A promise never settled')));
  await Promise.race([trip(), hang]).catch((error) => errors.push(...causes(error)));
  limit.abort();
  warnings.mockRestore();
  return errors;
}

/** What is wrong with the outcome of one fault. */
async function inject(driver: ScriptedDriver, stop, [name, nth, effects, lasting]: Fault) {
  const device = await findDevice(driver);
  const before = driver.leaks();
  driver.forget();
  driver.on(name as never, effects, { nth, times: lasting ? Infinity : 1 });
  const errors = await visit(device, stop);
  const leaked = () =>
    Object.entries(driver.leaks()).filter(
      ([kind, count]) => count > (before[kind] ?? 0) && !isLost(driver, kind),
    );
  // What a mapping or a late callback holds is released on other threads.
  for (let i = 0; i < 1000 && leaked().length > 0; i++) await sleep(2);
  driver.clear();
  const calls = driver.calls();
  const struck = calls.filter((call) => call.name === name)[nth - 1];
  const unclear = errors.filter((error) => !(error instanceof OpenCLError) && typeof error !== 'string');
  return [
    ...unclear.map((error) => `unclear: ${(error as Error).stack}`),
    ...(struck && errors.length === 0 && !HARMLESS.test(name) && !freesPinned(calls, struck)
      ? ['not reported']
      : []),
    ...leaked().map(([kind]) => `leaked: ${kind}`),
    ...driver.misuse(),
    ...leakReport().live.map(({ kind }) => `alive: ${kind}`),
  ];
}

/** Pinned memory, which alone is mapped by a blocking call, is released by an unmap and a flush. */
function freesPinned(calls: ReturnType<ScriptedDriver['calls']>, struck: (typeof calls)[number]) {
  const { name, args } = calls
    .slice(0, calls.indexOf(struck) + 1)
    .findLast((call) => call.name !== 'clFlush' && call.args[0] === struck.args[0])!;
  const isPinning = (map) =>
    map.name === 'clEnqueueMapBuffer' && map.args[1] === args[1] && map.args[2] === 1n;
  return name === 'clEnqueueUnmapMemObject' && calls.some(isPinning);
}

/** A driver that refuses to unmap keeps the mapping, and one that cannot be waited for may still use shared memory. */
function isLost(driver: ScriptedDriver, kind: string) {
  const needed = { mapping: 'clEnqueueUnmapMemObject', svm: 'clFinish' }[kind];
  return needed !== undefined && driver.calls(needed as never).some(({ status }) => status !== 0);
}

/** A refusal of each call, a failure on the device of each command, and the loss of the device at each call. */
function faultsFor(names: string[]): Fault[] {
  const seen = new Map<string, number>();
  return names.flatMap((name, at): Fault[] => {
    const nth = seen.set(name, (seen.get(name) ?? 0) + 1).get(name)!;
    const onDevice: Fault[] = name.startsWith('clEnqueue')
      ? [[name, nth, { end: 'CL_OUT_OF_RESOURCES' }]]
      : [];
    const lost: Fault = ['*', at + 1, { fail: 'CL_OUT_OF_RESOURCES' }, true];
    return [[name, nth, { fail: 'CL_OUT_OF_HOST_MEMORY' }], ...onDevice, ...(long ? [lost] : [])];
  });
}

describe.each([
  ['across a bus', false],
  ['that shares memory', true],
])('on a device %s, every fault is a clear error and nothing leaks', (_, unified) => {
  const tried = new Set<string>();
  const isNew = ([name, , effects]: Fault) => tried.size < tried.add(name + Object.keys(effects)).size;
  const stops = Object.keys(STOPS).filter((name) => long || !unified || name === 'largeTransfers');
  let count = 0;

  test.each(stops)(
    '%s',
    async (name) => {
      using driver = new ScriptedDriver(fullyFeatured(unified));
      const device = await findDevice(driver);
      driver.forget();
      expect(await visit(device, STOPS[name])).toEqual([]);
      const faults = faultsFor(driver.calls().map((call) => call.name)).filter(
        (fault) => long || isNew(fault),
      );
      const wrong = [];
      for (const fault of faults) {
        for (const problem of await inject(driver, STOPS[name], fault))
          wrong.push(`${JSON.stringify(fault)} ${problem}`);
        if (wrong.length > 8) break;
      }
      count += faults.length;
      expect(wrong).toEqual([]);
    },
    600_000,
  );

  afterAll(() => long && process.stdout.write(`${count} faults injected\n`));
});
