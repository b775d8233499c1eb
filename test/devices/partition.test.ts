import { Context, Device } from 'opencl-ts';
import { ScriptedDriver } from '../scripted';
import pocl from '../scripted/platforms/pocl.json';

const units = (devices: Device[]) => devices.map(({ info }) => info.maxComputeUnits);

test('each way of splitting gives sub-devices, and each is released once', async () => {
  using driver = new ScriptedDriver({ platforms: [pocl] });
  const device = await driver.device();
  const parts = [
    ...(await device.partition({ equally: 10 })),
    ...(await device.partition({ counts: [1, 31] })),
    ...(await device.partition({ affinity: 'numa' })),
  ];
  expect(units(parts)).toEqual([10, 10, 10, 1, 31, 16, 16]);
  expect(parts[0]).toMatchObject({ parentDevice: device, platform: device.platform, key: device.key });
  expect(driver.leaks()).toEqual({ device: 7 });
  for (const part of [...parts, ...parts]) await part[Symbol.asyncDispose]();
  expect([driver.leaks(), driver.misuse()]).toEqual([{}, []]);
});

test('a disposed sub-device lasts while its parts do, and can still be described', async () => {
  using driver = new ScriptedDriver({ platforms: [pocl] });
  const [half] = await (await driver.device()).partition({ counts: [16] });
  const splitting = half.partition({ counts: [8] });
  await half[Symbol.asyncDispose]();
  const [quarter] = await splitting;
  expect(driver.leaks()).toEqual({ device: 2 });
  await expect(half.partition({ equally: 1 })).rejects.toThrow(/sub-device .* has been disposed/);
  await quarter[Symbol.asyncDispose]();
  expect(half.toJSON()).toMatchObject({ info: { maxComputeUnits: 16 } });
  expect([half.disposed, driver.leaks(), driver.misuse()]).toEqual([true, {}, []]);
});

test.each([
  [undefined, /must be an object/],
  [{}, /exactly one of/],
  [{ equally: 2, counts: [1] }, /exactly one of/],
  [{ evenly: 2 }, /no option 'evenly'/],
  [{ equally: 33 }, /from 1 to 32, but was given 33/],
  [{ counts: [] }, /1 to 32 counts/],
  [{ counts: [4, 0, 4] }, /from 1 to 32, but was given 0/],
  [{ counts: [20, 20] }, /at most 32 compute units/],
  [{ affinity: 'l3Cache' }, /one of numa/],
])('%j is refused', async (how, message) => {
  using driver = new ScriptedDriver({ platforms: [pocl] });
  await expect((await driver.device()).partition(how as never)).rejects.toThrow(message);
});

test("a driver's refusal is a rejection", async () => {
  using driver = new ScriptedDriver({ platforms: [pocl] }).on('clCreateSubDevices', {
    fail: 'CL_DEVICE_NOT_FOUND',
  });
  await expect((await driver.device()).partition({ equally: 1 })).rejects.toMatchObject({
    code: 'CL_DEVICE_NOT_FOUND',
  });
});

test('the real device splits as it says that it can, or says that it cannot', async () => {
  const device = await Device.select();
  if (!device.info.partitionProperties.includes('equally')) {
    return expect(device.partition({ equally: 1 })).rejects.toThrow(/cannot be partitioned with 'equally'/);
  }
  const parts = await device.partition({ equally: 1 });
  expect(units(parts)).toEqual(Array(device.info.maxComputeUnits).fill(1));
  {
    await using context = await Context.create(parts.at(-1));
    const source = 'kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }';
    const x = context.createBuffer(Int32Array.of(2, 3, 4));
    await (await context.build(source)).kernels.square.run({ x }, { global: 3 });
    expect([...(await x.read())]).toEqual([4, 9, 16]);
  }
  for (const part of parts) await part[Symbol.asyncDispose]();
});

test('a context keeps its sub-device, even once that is disposed', async () => {
  using driver = new ScriptedDriver({ platforms: [pocl] });
  const [part] = await (await driver.device()).partition({ counts: [4] });
  {
    await using context = await Context.create(part);
    part.dispose();
    await context.createQueue().finish();
    expect(driver.leaks().device).toBe(1);
  }
  expect([driver.leaks(), driver.misuse()]).toEqual([{}, []]);
});
