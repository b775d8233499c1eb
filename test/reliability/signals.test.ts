import { runChild } from '../support/child';
import { CLEAN, WORKERS } from './programs';

/** Goes through every stage at which a driver may install handlers. The source is new, so that the compiler runs. */
const USE_DRIVER = `
  const context = await cl.Context.create();
  const { divide } = (await context.build(
    'kernel void divide(global int *x, int by) { x[0] = x[0] / by + 0 * ' + process.pid + '; }')).kernels;
  const x = context.createBuffer(new Int32Array([84]));
  await divide.run([x, 2], { global: 1 });`;

/** A WebAssembly load out of bounds, which V8 catches by way of SIGSEGV. */
const TRAP = `
  const bytes = Buffer.from('0061736d010000000105016000017f030201000503010001070501016600000a09010700417f2802000b', 'hex');
  const { f } = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
  for (let i = 0; i < 3; i++) try { f(); } catch (error) { console.log(error.name); }`;

const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2', 'SIGTERM', 'SIGXCPU', 'SIGABRT'];
const LISTEN = `const heard = ${JSON.stringify(SIGNALS)}.map((name) => [name, new Promise((resolve) => process.on(name, resolve))]);`;
const RAISE = `
  const watchdog = setTimeout(() => {}, 5000);
  for (const [name, promise] of heard) { process.kill(process.pid, name); console.log(await promise); }
  clearTimeout(watchdog);`;
const EXPECTED = [...SIGNALS, ...Array(3).fill('RuntimeError')].join('\n');

test('listeners and WebAssembly traps work as if no driver had loaded', async () => {
  const result = await runChild(`${LISTEN} ${USE_DRIVER} ${RAISE} ${TRAP}`);
  expect(result).toEqual({ ...CLEAN, stdout: EXPECTED });
});

test('so they do after several workers have loaded the driver at once', async () => {
  const result = await runChild(`${WORKERS} ${LISTEN}
    await Promise.all([1, 2, 3].map(() => once(inWorker(${JSON.stringify(USE_DRIVER)}), 'exit')));
    ${RAISE} ${TRAP}`);
  expect(result).toEqual({ ...CLEAN, stdout: EXPECTED });
});

test('so do listeners that are added while the driver loads', async () => {
  const result = await runChild(`
    const heard = [];
    const names = ${JSON.stringify(SIGNALS)};
    const adding = (async () => {
      for (const name of names) {
        await require('node:timers/promises').setTimeout(8);
        heard.push([name, new Promise((resolve) => process.on(name, resolve))]);
      }
    })();
    ${USE_DRIVER} await adding; ${RAISE} ${TRAP}`);
  expect(result).toEqual({ ...CLEAN, stdout: EXPECTED });
});

test('a signal with no listener still ends the process, and a division by zero in a kernel does not', async () => {
  const result = await runChild(`${USE_DRIVER}
    console.log((await x.read())[0]);
    await divide.run([x, 0], { global: 1 });
    console.log('alive');
    setTimeout(() => {}, 5000);
    process.kill(process.pid, 'SIGTERM');`);
  expect(result).toMatchObject({ code: 'SIGTERM', stdout: '42\nalive' });
});
