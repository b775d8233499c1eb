import { inspect } from 'node:util';
import { Context } from 'opencl-ts';
import { ScriptedDriver } from '../scripted';
import { SOURCE, useContext } from '../support/context';

const shared = useContext();

test('a program describes itself and its kernels', () => {
  const { program, context } = shared;
  expect(program.source).toBe(SOURCE);
  expect(Object.keys(program.kernels).sort()).toEqual(['add', 'churn', 'saxpy', 'twice']);
  expect(program.info.numKernels).toBe(4);
  expect(program.buildInfo(context.device)).toMatchObject({ status: 'success', binaryType: 'executable' });
  expect(program.kernel('saxpy').parameters).toEqual([
    { name: 'a', typeName: 'float', kind: 'value', element: 'float', readOnly: false },
    { name: 'x', typeName: 'float*', kind: 'pointer', element: 'float', readOnly: true },
    { name: 'y', typeName: 'float*', kind: 'pointer', element: 'float', readOnly: false },
  ]);
});

test('a wrong kernel name lists the right ones, and the table is otherwise an ordinary object', async () => {
  const { kernels, program } = shared;
  expect(() => kernels.saxby).toThrow(/no kernel 'saxby'; it has: .*saxpy/);
  expect(() => program.kernel('toString')).toThrow(/no kernel 'toString'/);
  expect('saxby' in kernels).toBe(false);
  expect(await Promise.resolve(kernels)).toBe(kernels);
  expect({ ...kernels }.add).toBe(kernels.add);
  expect(inspect(kernels)).toContain('saxpy(float a, float* x, float* y)');
  expect(inspect(program)).toContain("'saxpy'");
});

test.each([
  [Buffer.from('kernel'), {}, /must be a string of OpenCL C/],
  ['kernels/blur.cl', {}, /use buildFile/],
  ['kernel\0', {}, /NUL character/],
  [SOURCE, '-cl-mad-enable', /options of build must be an object/],
  [SOURCE, { fastmath: true }, /no option 'fastmath'/],
  [SOURCE, { precision: 'half' }, /'precision' must be one of 'single', 'double', 'best'/],
  [SOURCE, { language: 2 }, /'language' must be one of/],
  [SOURCE, { structs: [{ x: 'float' }] }, /made by struct/],
  [SOURCE, { flags: ['-I', 'dir'] }, /includePaths/],
  [SOURCE, { defines: { 'A B': 1 } }, /name of a define/],
  [SOURCE, { defines: { A: null } }, /The define A must be/],
  [SOURCE, { defines: { A: { uint: -1 } } }, /The define A.*from 0 to 4294967295/],
  [SOURCE, { defines: { A: { real: 1 } } }, /needs the option 'precision'/],
  [SOURCE, { defines: { A: '1 /* open' } }, /complete source text/],
  [SOURCE, { defines: { A: 'C:\\' } }, /complete source text/],
])('mistake %# is refused', (source, options, message) =>
  expect(shared.context.build(source, options)).rejects.toThrow(message),
);

test('an empty source is a program with no kernels', async () => {
  const { kernels, info } = await shared.context.build('');
  expect([Object.keys(kernels), info.kernelNames]).toEqual([[], []]);
});

test('a kernel with no parameters runs, and leaves the signatures of the others whole', async () => {
  const { kernels } = await shared.context.build(
    'kernel void idle(void) {} kernel void set(global int *x, int value) { *x = value; }',
  );
  using x = shared.context.createBuffer('int', 1);
  kernels.idle.launch([], { global: 1 });
  kernels.set.launch({ x, value: 7 }, { global: 1 });
  expect([...(await x.read())]).toEqual([7]);
});

test('a source past the limit is refused', () =>
  expect(shared.context.build(' '.repeat(2 ** 26 + 1))).rejects.toThrow(/limit of 64 MiB/));

test('disposing a program disposes its kernels, and their work finishes', async () => {
  const program = await shared.context.build(SOURCE);
  using x = shared.context.createBuffer('int', 1);
  const done = program.kernels.add.run([x, 3], { global: 1 });
  program.dispose();
  program.dispose();
  await done;
  expect(() => program.kernels.add.launch([x, 1], { global: 1 })).toThrow(/disposed/);
  expect([...(await x.read())]).toEqual([3]);
});

describe('on a scripted driver', () => {
  const script = { kernels: { k: 'global float *x' } };
  const source = 'kernel void k(global float *x) {}';
  const until = async (condition) => {
    while (!condition()) await new Promise((done) => setTimeout(done, 2));
  };

  test.each(['clCreateProgramWithSource', 'clBuildProgram', 'clCreateKernel', 'clGetKernelArgInfo'] as const)(
    'a failure of %s rejects and leaves nothing behind',
    async (name) => {
      using driver = new ScriptedDriver(script);
      await using context = await Context.create(await driver.device());
      driver.on(name, { fail: 'CL_OUT_OF_HOST_MEMORY' }, { nth: 1 });
      await expect(context.build(source)).rejects.toMatchObject({ code: 'CL_OUT_OF_HOST_MEMORY' });
      (await context.build(source)).dispose();
      await until(() => !driver.leaks().program);
      expect(driver.leaks().kernel).toBeUndefined();
    },
  );

  test('at most four builds run at once, and an abort ends the wait of each', async () => {
    using driver = new ScriptedDriver(script);
    await using context = await Context.create(await driver.device());
    driver.on('clBuildProgram', { block: 300 });
    const abort = new AbortController();
    const builds = Array.from({ length: 9 }, () => context.build(source, { signal: abort.signal }));
    await until(() => driver.counts().program.created > 0);
    abort.abort(new Error('enough'));
    for (const build of await Promise.allSettled(builds))
      expect(build).toMatchObject({ reason: { message: 'enough' } });
    driver.clear();
    (await context.build(source)).dispose();
    await until(() => !driver.leaks().program);
    expect(driver.counts().program.created).toBeLessThanOrEqual(4 + 1);
  });

  test('a context disposed during a build rejects it', async () => {
    using driver = new ScriptedDriver(script);
    const context = await Context.create(await driver.device());
    driver.on('clBuildProgram', { block: 50 });
    const build = context.build(source);
    await until(() => driver.counts().program.created > 0);
    context.dispose();
    await expect(build).rejects.toThrow(/Context that has been disposed/);
    await until(() => !driver.leaks().context);
    expect([driver.leaks(), driver.misuse()]).toEqual([{}, []]);
  });

  test("without double precision, 'best' is single and 'double' is refused", async () => {
    using driver = new ScriptedDriver({
      ...script,
      platforms: [{ devices: [{ extensions: [], doubleFpConfig: [] }] }],
    });
    await using context = await Context.create(await driver.device());
    expect((await context.build(source, { precision: 'best' })).real).toBe('float');
    await expect(context.build(source, { precision: 'double' })).rejects.toThrow(/no double precision/);
  });

  test('a failure is reported for each device', async () => {
    const devices = [{ name: 'One' }, { name: 'Two' }];
    using driver = new ScriptedDriver({ platforms: [{ devices }], buildLog: 'k.cl:1:8: error: no good' });
    await using context = await Context.create(await driver.devices());
    driver.on('clBuildProgram', { fail: 'CL_BUILD_PROGRAM_FAILURE' });
    const error = await context.build(source, { name: 'k.cl' }).catch((thrown) => thrown);
    expect(error.diagnostics.map(({ device, column }) => [device, column])).toEqual([
      ['One', 8],
      ['Two', 8],
    ]);
    expect(error.message.match(/no good/g)).toHaveLength(1);
    expect(error.log).toMatch(/^One:\n.*\nTwo:\n/);
  });
});
