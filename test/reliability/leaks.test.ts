import { Context, leakReport, traceObjects } from 'opencl-ts';
import { runChild } from '../support/child';

const buffers = () => leakReport().live.filter(({ kind }) => kind === 'DeviceBuffer');

test('the report counts what is alive, and says where it was made when asked to', async () => {
  const context = await Context.create();
  const untraced = context.createBuffer('float', 10);
  traceObjects();
  const makeTwo = () => [100, 200].map((length) => context.createBuffer('int', length));
  const traced = makeTwo();
  traceObjects(false);

  expect(buffers()).toEqual([
    { kind: 'DeviceBuffer', count: 2, bytes: 1200, origin: expect.stringMatching(/leaks\.test\.ts:10:\d+/) },
    { kind: 'DeviceBuffer', count: 1, bytes: 40, origin: undefined },
  ]);
  expect(String(leakReport())).toMatch(/^ {2}2 DeviceBuffer, 1200 bytes, made at .*leaks\.test\.ts:10/m);
  const before = leakReport();
  [untraced, traced[0]].forEach((buffer) => buffer.dispose());
  expect(leakReport()).toMatchObject({ count: before.count - 2, bytes: before.bytes - 440 });
  await context[Symbol.asyncDispose]();
  expect(leakReport()).toEqual({ count: 0, bytes: 0, live: [], forgotten: [] });
});

test('OPENCL_TS_LEAKS prints what was kept and what was forgotten, with their places', async () => {
  const { code, stderr } = await runChild(
    `async function open() { return await cl.Context.create(); }
    const context = globalThis.context = await open();
    (function keep() { globalThis.kept = context.createBuffer('uchar', 7); })();
    (function forget() { for (let i = 0; i < 3; i++) context.createBuffer('uchar', 100); })();
    context.createBuffer('uchar', 1000).dispose();
    while (cl.leakReport().forgotten.length === 0) {
      gc();
      await new Promise((resolve) => setTimeout(resolve, 5));
    }`,
    { env: { OPENCL_TS_LEAKS: '1' }, flags: ['--expose-gc'] },
  );
  const [alive, forgotten] = stderr.split('Collected without dispose()');
  expect(alive).toMatch(/1 Context.*, made at open /);
  expect(alive).toMatch(/1 DeviceBuffer, 7 bytes, made at keep /);
  expect(forgotten).toMatch(/^: 3 objects, 300 bytes\n {2}3 DeviceBuffer, 300 bytes, made at forget /);
  expect(code).toBe(0);
});
