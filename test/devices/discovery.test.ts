import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { explore } from '../../lib/devices/discovery';
import { ScriptedDriver, withoutDriverSettings } from '../scripted';
import amd from '../scripted/platforms/amd.json';
import nvidia from '../scripted/platforms/nvidia.json';
import pocl from '../scripted/platforms/pocl.json';
import { evaluate } from './child';

const REPORT = `{
  platforms: (await Platform.list()).map(({ name }) => name),
  chosen: await Device.select().then(({ name }) => name, ({ message }) => message),
  ...(await Platform.diagnose()),
}`;

const searchFirst = ({ folder }: ScriptedDriver) => ({
  LD_LIBRARY_PATH: [folder, process.env.LD_LIBRARY_PATH].filter(Boolean).join(':'),
});

test('drivers of several vendors are listed, and the best device is not the first', async () => {
  using first = new ScriptedDriver({ platforms: [pocl] });
  using second = new ScriptedDriver({ platforms: [amd] });
  writeFileSync(join(first.folder, 'second.icd'), second.library);
  const report = await evaluate(first.env, REPORT);
  expect(report.platforms.sort()).toEqual([amd.name, pocl.name]);
  expect(report).toMatchObject({ chosen: 'gfx1100', problems: [], advice: [] });
  expect(report.drivers.map(({ library }) => library)).toEqual([first.library, second.library]);
});

test("the loader's list of drivers reaches child processes whole", async () => {
  using first = new ScriptedDriver();
  using second = new ScriptedDriver();
  const list = `${first.library}:${second.library}`;
  const after = '(await Platform.list(), process.env.OCL_ICD_FILENAMES)';
  expect(await evaluate({ ...first.env, OCL_ICD_FILENAMES: list }, after)).toBe(list);
});

test('with no driver the list is empty, and the error says what to install', async () => {
  using driver = new ScriptedDriver();
  rmSync(join(driver.folder, 'scripted.icd'));
  const { platforms, chosen } = await evaluate(driver.env, REPORT);
  expect(platforms).toEqual([]);
  expect(chosen).toMatch(/^No OpenCL device was found[^]*OCL_ICD_VENDORS=[^]*Install .*PoCL/);
});

test('with no loader the list is empty, and the reason is kept', async () => {
  using driver = new ScriptedDriver();
  writeFileSync(join(driver.folder, 'libOpenCL.so.1'), 'not a library');
  const report = await evaluate({ ...driver.env, ...searchFirst(driver) }, REPORT);
  expect(report.platforms).toEqual([]);
  expect(report.loader.error).toMatch(/libOpenCL.so.1: file too short/);
  expect(report.chosen).toMatch(/loader did not load[^]*Install the OpenCL loader/);
});

test('OPENCL_TS_LOADER names the loader to open', async () => {
  using driver = new ScriptedDriver();
  const path = join(driver.folder, 'another loader.so');
  writeFileSync(path, 'not a library');
  const { platforms, loader } = await evaluate({ ...driver.env, OPENCL_TS_LOADER: path }, REPORT);
  expect({ platforms, loader }).toEqual({
    platforms: [],
    loader: { path, error: `${path}: file too short` },
  });
});

test('each driver that does not load has its real cause, and the others work', async () => {
  using driver = new ScriptedDriver();
  const at = (name: string) => join(driver.folder, name);
  const compile = (name: string, ...args: string[]) =>
    execFileSync('cc', ['-shared', '-o', at(name), '-Wl,--no-as-needed', ...args, '-x', 'c', '/dev/null']);
  compile('libgone.so');
  compile('libneedy.so', `-L${driver.folder}`, '-lgone');
  compile('libplain.so');
  const files = {
    crlf: `${driver.library}\r\n`,
    empty: '',
    missing: at('libmissing.so'),
    needy: at('libneedy.so'),
    plain: at('libplain.so'),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(at(`${name}.icd`), text);
  const { chosen, drivers, advice } = await evaluate(driver.env, REPORT);
  expect(chosen).toBe('Scripted GPU');
  expect(drivers.map(({ error }) => error)).toEqual([
    expect.stringContaining('No such file'),
    'the file is empty',
    expect.stringContaining('libmissing.so: cannot open'),
    expect.stringContaining('libgone.so: cannot open'),
    expect.stringContaining('offers no OpenCL platform'),
    undefined,
  ]);
  expect(advice).toEqual([
    expect.stringMatching(/crlf.icd has .*carriage return/),
    expect.stringMatching(/libmissing.so is not installed/),
    expect.stringMatching(/libneedy.so needs libgone.so/),
  ]);
});

test('a platform or device that fails is left out, with the reason', async () => {
  using driver = new ScriptedDriver({
    platforms: [
      { refuse: { name: 'CL_OUT_OF_HOST_MEMORY' } },
      { name: 'Stuck', refuseDevices: 'CL_OUT_OF_RESOURCES' },
      { name: 'Empty', devices: [] },
      { name: 'Mixed', devices: [{ refuse: { type: 'CL_INVALID_DEVICE' } }, { version: null }, {}] },
    ],
  });
  const { found, problems } = await explore(driver.library, true);
  expect(found.map(({ info, devices }) => `${info.name} ${devices.length}`)).toEqual([
    'Stuck 0',
    'Empty 0',
    'Mixed 1',
  ]);
  expect(problems).toEqual([
    expect.stringMatching(/^Platform 0 .*'name' \(CL_OUT_OF_HOST_MEMORY\)/),
    expect.stringMatching(/^The devices of 'Stuck'.*CL_OUT_OF_RESOURCES/),
    expect.stringMatching(/^Device 0 of 'Mixed'.*'type' \(CL_INVALID_DEVICE\)/),
    expect.stringMatching(/^Device 1 of 'Mixed'.*'version'/),
  ]);
});

test('whichever call of discovery fails, a device is lost only with a reason', async () => {
  using driver = new ScriptedDriver({ platforms: [nvidia] });
  await explore(driver.library, true);
  const calls = driver.calls().length;
  for (let nth = 1; nth <= calls; nth++) {
    driver.on('*', { fail: 'CL_OUT_OF_HOST_MEMORY' }, { nth });
    const { found, problems, error } = await explore(driver.library, true);
    const complete = found[0]?.devices.length === 2;
    expect([nth, problems.length + (error ? 1 : 0)]).toEqual([nth, complete ? 0 : 1]);
    driver.clear();
  }
});

describe('an NVIDIA driver that nothing registers', () => {
  const script = { platforms: [{ ...nvidia, devices: [{ name: 'Unregistered', maxComputeUnits: 9999 }] }] };

  test('is found, once', async () => {
    using driver = new ScriptedDriver(script, 'libnvidia-opencl.so.1');
    const report = await evaluate({ ...withoutDriverSettings(), ...searchFirst(driver) }, REPORT);
    expect(report.chosen).toBe('Unregistered');
    expect(report.platforms.filter((name) => name === nvidia.name)).toHaveLength(1);
    expect(report.drivers.filter(({ library }) => library === 'libnvidia-opencl.so.1')).toHaveLength(1);
  });

  test('is not even opened under a vendor filter', async () => {
    using driver = new ScriptedDriver(script, 'libnvidia-opencl.so.1');
    using wanted = new ScriptedDriver();
    const report = await evaluate({ ...wanted.env, ...searchFirst(driver) }, REPORT);
    expect(report.platforms).toEqual(['Scripted']);
    expect(readFileSync(`${driver.library}.log`, 'utf8')).toBe('');
  });
});
