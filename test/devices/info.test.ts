import { inspect } from 'node:util';
import { Device, OpenCLError, Platform } from 'opencl-ts';
import { ScriptedDriver } from '../scripted';
import amd from '../scripted/platforms/amd.json';
import nvidia from '../scripted/platforms/nvidia.json';
import { evaluate } from './child';

describe('on the real driver', () => {
  test('lists give the same objects each time, and changing a list changes nothing', async () => {
    const platforms = await Platform.list();
    const [first] = platforms.splice(0);
    expect((await Platform.list())[0]).toBe(first);
    for (const device of await Device.list()) expect(device.platform.devices()).toContain(device);
  });

  test('disposing a platform or a root device does nothing', async () => {
    const device = await Device.select();
    for (const object of [device, device.platform]) {
      await object[Symbol.asyncDispose]();
      expect(object.disposed).toBe(false);
    }
    expect(device.info.available).toBe(true);
  });

  test('JSON and console.log show the device, and no handle', async () => {
    const device = await Device.select();
    const { info, ...summary } = JSON.parse(JSON.stringify(device));
    expect(summary).toMatchObject({ name: device.name, key: device.key, features: device.features });
    expect(info).toMatchObject({
      maxComputeUnits: device.info.maxComputeUnits,
      extensions: [...device.extensions],
    });
    expect(JSON.parse(JSON.stringify(device.platform)).devices.map(({ name }) => name)).toContain(
      device.name,
    );
    expect(inspect(device)).toMatch(/^Device \{\s+name: /);
    expect(inspect(device.platform)).toContain(device.name);
    expect(inspect(device.info)).toContain(`maxWorkGroupSize: ${device.info.maxWorkGroupSize}`);
    expect(inspect([device, device.platform])).not.toContain(String(device.id));
  });

  test('the key is the same in another process, and fit for a file name', async () => {
    const keys = (await Device.list()).map(({ key }) => key);
    expect(await evaluate(process.env, '(await Device.list()).map(({ key }) => key)')).toEqual(keys);
    for (const key of keys) expect(key).toMatch(/^[a-z\d-]{17,57}$/);
  });
});

test('values are decoded, and cannot be changed', async () => {
  const devices = [
    { name: '  Padded  ', globalMemSize: 2 ** 40, builtInKernels: ['a', 'b'], numericVersion: '3.0.14' },
  ];
  using driver = new ScriptedDriver({ platforms: [{ devices }] });
  const { info } = await driver.device();
  expect(info).toMatchObject({
    name: 'Padded',
    globalMemSize: 2 ** 40,
    builtInKernels: ['a', 'b'],
    localMemType: 'local',
    openclCVersion: { major: 1, minor: 2, text: 'OpenCL C 1.2' },
    numericVersion: { major: 3, minor: 0, patch: 14 },
  });
  expect(() => (info.maxWorkItemSizes as number[]).fill(0)).toThrow(/read only/);
  expect(() => Object.assign(info, { maxComputeUnits: 1 })).toThrow(/getter/);
});

test('a query is asked once, unless its value can change or the device cannot have it', async () => {
  using driver = new ScriptedDriver({ platforms: [amd] });
  const { info } = await driver.device();
  const answersTo = (name: string) => {
    const before = driver.calls().length;
    return [[info[name], info[name]][1], (driver.calls().length - before) / 2];
  };
  expect(answersTo('localMemSize')).toEqual([49152, 1]);
  expect(answersTo('hostUnifiedMemory')).toEqual([false, 1]);
  expect(answersTo('globalFreeMemoryAmd')).toEqual([[24 * 2 ** 20, 20 * 2 ** 20], 2]);
  expect(answersTo('openclCAllVersions')).toEqual([undefined, 0]);
  expect(answersTo('warpSizeNv')).toEqual([undefined, 0]);
  expect(info.gfxipMajorAmd).toBeUndefined();
});

test('a core query that fails throws, is asked again, and does not spoil a report', async () => {
  using driver = new ScriptedDriver();
  const device = await driver.device();
  const { info } = device;
  driver.on('clGetDeviceInfo', { fail: 'CL_OUT_OF_HOST_MEMORY' });
  expect(() => info.localMemSize).toThrow(OpenCLError);
  expect(() => info.localMemSize).toThrow(/'localMemSize'.*CL_OUT_OF_HOST_MEMORY/);
  expect(JSON.parse(JSON.stringify(device)).info).not.toHaveProperty('localMemSize');
  expect(inspect(device)).toContain('Scripted GPU');
  driver.clear();
  expect(info.localMemSize).toBe(49152);
});

test('a platform lists its devices by type', async () => {
  const devices = [
    { name: 'a', type: ['cpu'] },
    { name: 'b', type: ['gpu', 'default'] },
  ];
  using driver = new ScriptedDriver({ platforms: [{ devices }] });
  const [platform] = await driver.platforms();
  const names = (type) => platform.devices(type).map(({ name }) => name);
  expect([undefined, 'all', 'cpu', 'gpu', 'default', 'accelerator'].map(names).map(String)).toEqual([
    'a,b',
    'a,b',
    'a',
    'b',
    'b',
    '',
  ]);
  expect(() => names('graphics')).toThrow(/must be one of .*gpu.*given 'graphics'/);
});

test('the key differs where a binary would, and not between identical cards', async () => {
  const [card] = nvidia.devices;
  const changes = [
    {},
    { pciBusIdNv: 1, uuidKhr: 'ff'.repeat(16) },
    { driverVersion: '560.1' },
    { computeCapabilityMinorNv: 0 },
    { addressBits: 32 },
    { name: 'Other' },
  ];
  const upgraded = { ...nvidia, version: 'OpenCL 3.0 CUDA 13.0.1', devices: [card] };
  using driver = new ScriptedDriver({
    platforms: [{ ...nvidia, devices: changes.map((change) => ({ ...card, ...change })) }, upgraded],
  });
  const [key, twin, ...others] = (await driver.devices()).map((device) => device.key);
  expect(key).toMatch(/^nvidia-geforce-gtx-1080-[\da-f]{16}$/);
  expect(twin).toBe(key);
  expect(new Set([key, ...others]).size).toBe(6);
});
