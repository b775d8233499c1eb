// No CPU driver shares with OpenGL, so the calls are held to the scripted driver, which knows whose turn it is.
import {
  acquireGl,
  Context,
  createGlContext,
  glInfo,
  importGlBuffer,
  importGlRenderbuffer,
  importGlTexture,
  releaseGl,
} from 'opencl-ts';
import { type Script, ScriptedDriver } from '../scripted';

const EGL = { api: 'egl', context: 0x1000n, display: 0x2000 } as const;
const OBJECTS: Script = {
  gl: {
    1: { type: 'buffer', bytes: 12 },
    2: { type: 'texture', width: 3, height: 2 },
    3: { type: 'renderbuffer', width: 1, height: 1 },
  },
  kernels: { paint: 'global float *x, write_only image2d_t image' },
};

/** Ends with the check that the driver saw no misuse and keeps no object. */
async function open() {
  const driver = new ScriptedDriver(OBJECTS);
  const context = await createGlContext(EGL, { devices: await driver.devices() });
  const turns = () =>
    driver.calls().flatMap(({ name }) => /Acquire|ReleaseGL|NDRange|FillBuffer/.exec(name) ?? []);
  async function close() {
    await context[Symbol.asyncDispose]();
    expect([driver.misuse(), driver.leaks()]).toEqual([[], {}]);
    driver[Symbol.dispose]();
  }
  return { driver, context, turns, [Symbol.asyncDispose]: close };
}

describe('the context', () => {
  const plain = { name: 'Plain', extensions: [] };

  test.each([
    [EGL, [0x2008, 0x1000, 0x2009, 0x2000]],
    [{ ...EGL, api: 'glx' }, [0x2008, 0x1000, 0x200a, 0x2000]],
    [{ ...EGL, api: 'wgl' }, [0x2008, 0x1000, 0x200b, 0x2000]],
    [{ api: 'cgl', shareGroup: 0x3000 }, [0x200c, 0x3000]],
  ] as const)('gets the handles %p, on the device that shares', async (handles, properties) => {
    using driver = new ScriptedDriver({ platforms: [{ devices: [plain, { name: 'Sharing' }] }] });
    await using context = await createGlContext(handles, { devices: await driver.devices() });
    expect(context.device.name).toBe('Sharing');
    expect(context.info.properties).toEqual([...properties, 0x1084, expect.any(Number), 0]);
  });

  test("takes Apple's property under Apple's extension", async () => {
    using driver = new ScriptedDriver({
      platforms: [{ devices: [{ extensions: ['cl_APPLE_gl_sharing'] }] }],
    });
    await using context = await createGlContext(
      { api: 'cgl', shareGroup: 5 },
      { devices: await driver.devices() },
    );
    expect([context.info.properties, driver.calls('clGetGLContextInfoKHR')]).toEqual([
      [0x10000000, 5, 0],
      [],
    ]);
  });

  test('is on the device that the driver names, or else on the first that shares', async () => {
    using driver = new ScriptedDriver({ platforms: [{ devices: [{ name: 'Screen' }, { name: 'Other' }] }] });
    const devices = (await driver.devices()).reverse();
    await using named = await createGlContext(EGL, { devices });
    driver.on('clGetGLContextInfoKHR', { fail: 'CL_INVALID_OPERATION' });
    await using first = await createGlContext(EGL, { devices });
    expect([named.device.name, first.device.name]).toEqual(['Screen', 'Other']);
    driver.on('clCreateContext', { fail: -1000 });
    await expect(createGlContext(EGL, { devices })).rejects.toThrow(/Other cannot share with this OpenGL/);
  });

  test('names the missing extension, or the wrong handle, before any call', async () => {
    using driver = new ScriptedDriver({ platforms: [{ devices: [plain, plain, {}] }] });
    const devices = await driver.devices();
    const create = (handles, length = 3) => createGlContext(handles, { devices: devices.slice(0, length) });
    await expect(create(EGL, 1)).rejects.toThrow(/cl_khr_gl_sharing\), which the Device 'Plain' lacks/);
    await expect(create(EGL, 2)).rejects.toThrow(/which no device has; the devices are: Plain, Plain/);
    await expect(create({ ...EGL, api: 'x11' })).rejects.toThrow(/one of 'egl', 'glx', 'wgl', 'cgl'/);
    await expect(create({ ...EGL, display: 0 })).rejects.toThrow(/'display' must be a 64-bit address/);
    await expect(create({ api: 'egl', context: 1 })).rejects.toThrow(/'display' must be an address/);
    await expect(create(undefined)).rejects.toThrow(/handles such as/);
    expect(driver.calls().filter(({ name }) => /Context/.test(name))).toEqual([]);
    await using lacking = await Context.create(devices[0]);
    await using ordinary = await Context.create(devices[2]);
    expect(() => importGlBuffer(lacking, 1, 'float')).toThrow(/needs OpenGL sharing/);
    expect(() => importGlTexture(ordinary, 2)).toThrow(/needs a context from createGlContext/);
  });
});

test("objects come with OpenGL's sizes, and keep their contents from turn to turn", async () => {
  await using gl = await open();
  const { context } = gl;
  const x = importGlBuffer(context, 1, 'float');
  const texture = importGlTexture(context, 2, { level: 1 });
  const target = importGlRenderbuffer(context, 3, { access: 'write-only' });
  expect([x.length, texture.size, texture.format.order, target.access]).toEqual([
    3,
    [3, 2],
    'rgba',
    'write-only',
  ]);
  expect([x, texture, target].map(glInfo)).toEqual([
    { type: 'buffer', name: 1 },
    { type: 'texture2d', name: 2, textureTarget: 0x0de1, mipmapLevel: 1 },
    { type: 'renderbuffer', name: 3 },
  ]);
  expect(acquireGl([x, texture, target]).info.commandType).toBe('acquireGlObjects');
  target.fill([1, 0, 0, 1]);
  await Promise.all([x.write(new Float32Array([1, 2, 3])), releaseGl([x, texture, target])]);
  acquireGl([x, x.reinterpret('int'), target]);
  expect([...(await x.read()), ...(await target.read())]).toEqual([1, 2, 3, 255, 0, 0, 255]);
  // Nothing of OpenGL's is cleared.
  expect(gl.turns()).toEqual(['Acquire', 'ReleaseGL', 'Acquire']);
});

test('commands on any queue stay between the acquiring and the release', async () => {
  await using gl = await open();
  const { context } = gl;
  const paint = (await context.build('kernel void paint() {}')).kernel('paint');
  const [x, image] = [importGlBuffer(context, 1, 'float'), importGlTexture(context, 2)];
  const [first, second] = [context.createQueue(), context.createQueue({ outOfOrder: true })];
  const gate = context.createUserEvent();
  first.marker({ waitFor: gate });
  acquireGl([x, image], { queue: first });
  paint.launch({ x, image }, { global: 3, queue: second });
  const released = releaseGl([x, image]);
  setTimeout(() => gate.complete(), 10);
  await released;
  expect(gl.turns()).toEqual(['Acquire', 'NDRange', 'ReleaseGL']);
});

test('an object that is disposed while acquired, alone or with its context, goes back to OpenGL', async () => {
  await using gl = await open();
  const [x, image] = [importGlBuffer(gl.context, 1, 'float'), importGlTexture(gl.context, 2)];
  acquireGl([x, image]);
  x.fill(1);
  await x[Symbol.asyncDispose]();
  expect(gl.turns()).toEqual(['Acquire', 'FillBuffer', 'ReleaseGL']);
  await gl.context[Symbol.asyncDispose]();
  expect(gl.turns().slice(3)).toEqual(['ReleaseGL']);
});

test('use out of turn, and wrong objects, never reach the driver', async () => {
  await using gl = await open();
  await using other = await open();
  const { context } = gl;
  const x = importGlBuffer(context, 1, 'float');
  expect(() => x.fill(0)).toThrow(/belongs to OpenGL; call acquireGl\(\) first/);
  await expect(x.reinterpret('int').read()).rejects.toThrow(/belongs to OpenGL/);
  await expect(releaseGl(x)).rejects.toThrow(/not acquired/);
  expect(() => acquireGl([x, context.createBuffer('int', 1)])).toThrow(/Object 2 .* imported from OpenGL/);
  expect(() => acquireGl([x, importGlBuffer(other.context, 1, 'int')])).toThrow(/another context/);
  expect(() => acquireGl(x, { queue: other.context.queue })).toThrow(/another context/);
  expect(() => acquireGl([])).toThrow(/empty list/);
  acquireGl(x);
  expect(() => acquireGl(x)).toThrow(/acquired already/);
  const mapping = await x.map();
  await expect(releaseGl(x)).rejects.toThrow(/mapped/);
  mapping.dispose();
  await releaseGl(x);
  expect(() => x.fill(0)).toThrow(/belongs to OpenGL/);
  x.dispose();
  expect(() => acquireGl(x)).toThrow(/disposed/);
  expect(() => importGlBuffer(context, 9, 'int')).toThrow(
    /cannot share the OpenGL buffer 9.*CL_INVALID_GL_OBJECT/,
  );
  expect(() => importGlBuffer(context, 0, 'int')).toThrow(RangeError);
  expect(() => importGlBuffer(context, 1, 'double')).toThrow(/whole number of double/);
  expect(() => importGlTexture(context, 2, { level: -1 })).toThrow(/'level'/);
});

test('when the driver refuses to acquire, no command touches the object', async () => {
  await using gl = await open();
  const x = importGlBuffer(gl.context, 1, 'float');
  gl.driver.on('clEnqueueAcquireGLObjects', { fail: 'CL_INVALID_GL_OBJECT' });
  acquireGl(x);
  x.fill(1);
  await expect(releaseGl(x)).rejects.toThrow(/Acquiring OpenGL objects was refused/);
  await expect(x.read()).rejects.toThrow(/Acquiring OpenGL objects was refused/);
  expect(gl.turns()).toEqual(['Acquire']);
});
