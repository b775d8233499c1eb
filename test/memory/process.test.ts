import { runChild } from '../support/child';

test('forgotten images, samplers and mappings are collected, and the process exits with one mapped', async () => {
  const { code, stdout, stderr } = await runChild(
    `
    const context = await cl.Context.create(undefined, { memoryBudget: 2 ** 20 });
    const svm = context.device.features.svm !== 'absent';
    for (let i = 0; i < 40; i++) {
      context.createSampler();
      context.createImage({ width: 128, height: 128, channelType: 'unormInt8' }).fill([1, 1, 1, 1]);
      await context.createBuffer('int', 2 ** 14).map();
      if (svm) await context.createSvmBuffer('int', 2 ** 14);
      await new Promise(setImmediate);
    }
    globalThis.kept = (await context.createBuffer(new Int32Array([7])).map()).array;
    gc();
    await new Promise((resume) => setTimeout(resume, 20));
    console.log(kept[0], context.memory.peak <= 2 ** 20);`,
    { flags: ['--expose-gc'] },
  );
  expect({ code, stdout, stderr }).toEqual({ code: 0, stdout: '7 true', stderr: '' });
});

test('a worker can end, or be terminated, while it has memory mapped', async () => {
  const worker = `
    const cl = require('opencl-ts');
    (async () => {
      const context = await cl.Context.create();
      globalThis.kept = [
        await context.createBuffer('int', 2 ** 16).map(),
        await context.createImage({ width: 64, height: 64, channelType: 'float' }).map(),
        context.device.info.svmCapabilities?.includes('fineGrainBuffer') &&
          (await context.createSvmBuffer('int', 64, { fineGrain: true })),
      ];
      require('node:worker_threads').parentPort.postMessage('mapped');
    })();`;
  const { code, stdout, stderr } = await runChild(`
    const { once } = require('node:events');
    for (const terminated of [false, true]) {
      const source = ${JSON.stringify(worker)} + (terminated ? 'setInterval(() => {}, 1000);' : '');
      const worker = new (require('node:worker_threads').Worker)(source, { eval: true });
      // The message and the exit can come in one turn.
      const exited = once(worker, 'exit');
      console.log(...(await once(worker, 'message')));
      await (terminated ? worker.terminate() : exited);
    }`);
  expect({ code, stdout, stderr }).toEqual({ code: 0, stdout: 'mapped\nmapped', stderr: '' });
});
