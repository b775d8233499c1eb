// Every value that `clinfo --raw` also reports agrees with ours, on whichever drivers are visible.
import { execFileSync } from 'node:child_process';
import { Platform } from 'opencl-ts';
import { DEVICE_INFO } from '../../lib/spec/device-info';
import type { Format, InfoTable } from '../../lib/spec/info';
import { PLATFORM_INFO } from '../../lib/spec/platform-info';
import { ScriptedDriver } from '../scripted';
import amd from '../scripted/platforms/amd.json';
import intel from '../scripted/platforms/intel.json';
import nvidia from '../scripted/platforms/nvidia.json';

type Raw = Map<string, string>;

/** PoCL works these out from the memory that is free when a process starts; AMD's are counters. */
const VARYING_ON_POCL = /^(globalMemSize|maxMemAllocSize|image2dMax|imageMaxBufferSize)/;
const VARYING = /^(globalFreeMemoryAmd|profilingTimerOffsetAmd)$/;

const squash = (name: string) => name.replace(/[^a-z\d]/gi, '').toLowerCase();

function readClinfo(env: NodeJS.ProcessEnv): { raw: Raw; devices: Raw[] }[] {
  const platforms = [];
  let current = -1;
  for (const line of execFileSync('clinfo', ['--raw'], { encoding: 'utf8', env }).split('\n')) {
    const [, position, name, value] = /^(?:\[.*?\/(\*|\d+)\])? +(CL_\w+) *(.*)/.exec(line) ?? [];
    if (name === 'CL_PLATFORM_NAME' && position) current++;
    else if (name === 'CL_PLATFORM_NAME') platforms.push({ raw: new Map(), devices: [] });
    if (!name || position === '*' || /^<.*error/.test(value)) continue;
    const raw = position ? (platforms[current].devices[position] ??= new Map()) : platforms.at(-1).raw;
    raw.set(squash(name), value.trim());
  }
  return platforms;
}

const packed = ({ major, minor, patch }) => `0x${(major * 2 ** 22 + minor * 2 ** 12 + patch).toString(16)}`;
const words = (text: string, separator = /\s+/) => text.split(separator).filter(Boolean);

/** Ours and clinfo's, in forms that must be equal. */
function comparable(format: Format, ours, theirs: string): [unknown, unknown] {
  if (typeof format !== 'string') {
    // clinfo prints constants. Each that we have a name for stands for the longest name in it.
    const names = Object.keys(Object.values(format)[0]).sort((a, b) => b.length - a.length);
    const named = words(theirs, /[\s|]+/).flatMap((word) => {
      const tail = squash(word.replace(/_(ENABLE|KHR|INTEL|ARM)$/, ''));
      return names.find((name) => tail.endsWith(squash(name))) ?? [];
    });
    return [[ours].flat().sort(), named.sort()];
  }
  switch (format) {
    case 'bool':
      return [ours ? 'CL_TRUE' : 'CL_FALSE', theirs];
    case 'uint':
    case 'size':
    case 'ulong':
      return [Number(ours), Number(theirs)];
    case 'uints':
    case 'sizes':
      // clinfo cuts a very long line short.
      return theirs.length > 900
        ? [ours.join(' ').slice(0, 900), theirs.slice(0, 900)]
        : [[...ours], words(theirs).map(Number)];
    case 'spaceSet':
      return [[...ours], [...new Set(words(theirs))]];
    case 'spaceList':
      return [[...ours], words(theirs)];
    case 'semicolonList':
      return [[...ours], words(theirs, /;/)];
    case 'version':
      return [
        [`${ours.major}.${ours.minor}`, ours.text],
        [/\d+\.\d+/.exec(theirs)[0], theirs],
      ];
    case 'packedVersion':
      return [Number(packed(ours)), Number(theirs)];
    case 'namedVersions':
      return [
        ours.map(({ name, version }) => `${name}:${packed(version)}`).join(' '),
        theirs.replace(/:0( |$)/g, ':0x0$1'),
      ];
    case 'uuid':
      return [squash(ours), squash(theirs)];
    case 'pciBusInfo':
    case 'topologyAmd':
      // clinfo reads AMD's bus number as signed.
      return [
        Object.values(ours),
        /(\w+):(\w+):(\w+)\.(\w+)/
          .exec(theirs)
          .slice(1)
          .map((part) => parseInt(part.replace(/^f{6}/, ''), 16)),
      ];
    case 'dotProductAcceleration':
      return [ours.length, theirs.match(/CL_TRUE/g)?.length ?? 0];
    default:
      return [ours, theirs];
  }
}

/** Returns how many values were compared. */
function expectAgreement({ prefix, rows }: InfoTable, info: object, raw: Raw, skip: RegExp[]): number {
  const [ours, theirs] = [{}, {}];
  for (const [name, [, format]] of Object.entries(rows)) {
    const printed = raw.get(squash(prefix + name)) ?? raw.get(squash(`CL${name}`));
    if (printed === undefined || skip.some((pattern) => pattern.test(name))) continue;
    // Without a valid LUID, NVIDIA's driver leaves these two unwritten.
    if (/^(luid|nodeMask)Khr$/.test(name) && !info['luidValidKhr']) continue;
    [ours[name], theirs[name]] =
      info[name] === undefined ? [undefined, printed] : comparable(format, info[name], printed);
  }
  // clinfo prints this bit for `float` alone.
  for (const name of ['halfFpConfig', 'doubleFpConfig'].filter((each) => ours[each])) {
    ours[name] = ours[name].filter((bit) => bit !== 'correctlyRoundedDivideSqrt');
  }
  expect(ours).toEqual(theirs);
  return Object.keys(ours).length;
}

function expectSameMachine(platforms: Platform[], expected: ReturnType<typeof readClinfo>) {
  expect(platforms.map(({ name }) => name)).toEqual(expected.map(({ raw }) => raw.get('clplatformname')));
  expect(platforms.flatMap((platform) => platform.devices()).length).toBeGreaterThan(0);
  for (const [at, platform] of platforms.entries()) {
    const skip = platform.version.includes('PoCL') ? [VARYING, VARYING_ON_POCL] : [VARYING];
    expect(expectAgreement(PLATFORM_INFO, platform.info, expected[at].raw, [])).toBeGreaterThanOrEqual(5);
    expect(platform.devices()).toHaveLength(expected[at].devices.length);
    for (const [position, { info }] of platform.devices().entries()) {
      expect(expectAgreement(DEVICE_INFO, info, expected[at].devices[position], skip)).toBeGreaterThan(60);
    }
  }
}

test('platforms and devices agree with clinfo', async () => {
  const platforms = await Platform.list();
  const { drivers } = await Platform.diagnose();
  // clinfo cannot see a driver that nothing registers, unless its loader is pointed at it.
  const pointed = drivers.flatMap(({ source, library }) =>
    source ? [] : readClinfo({ ...process.env, OCL_ICD_VENDORS: library, OCL_ICD_FILENAMES: library }),
  );
  const expected = readClinfo(process.env);
  expected.push(...pointed.filter(({ raw }) => raw.get('clplatformname').startsWith('NVIDIA')));

  expectSameMachine(platforms, expected);
});

test('so do the queries of vendors whose hardware is scripted', async () => {
  using driver = new ScriptedDriver({ platforms: [nvidia, amd, intel] });
  expectSameMachine(await driver.platforms(), readClinfo(driver.env));
});
