// Expected lane counts and rates are the makers' published figures for each card, not the tables' own arithmetic.
import type { Device } from 'opencl-ts';
import { type DeviceScript, type PlatformScript, ScriptedDriver } from '../scripted';
import amd from '../scripted/platforms/amd.json';
import atiStream from '../scripted/platforms/ati-stream.json';
import intel from '../scripted/platforms/intel.json';
import nvidia from '../scripted/platforms/nvidia.json';
import pocl from '../scripted/platforms/pocl.json';

async function present(platform: PlatformScript, ...devices: DeviceScript[]): Promise<Device[]> {
  using driver = new ScriptedDriver({
    platforms: [devices.length > 0 ? { ...platform, devices } : platform],
  });
  return await driver.devices();
}

const lanes = ({ info, architecture }: Device) => info.maxComputeUnits * architecture.lanesPerUnit;

describe('NVIDIA', () => {
  test.each([
    ['GTX 280', 1, 3, 30, 'Tesla', 240],
    ['GTX 480', 2, 0, 15, 'Fermi', 480],
    ['GTX 460', 2, 1, 7, 'Fermi', 336],
    ['GTX 680', 3, 0, 8, 'Kepler', 1536],
    ['GTX 980', 5, 2, 16, 'Maxwell', 2048],
    ['P100', 6, 0, 56, 'Pascal', 3584],
    ['V100', 7, 0, 80, 'Volta', 5120],
    ['T4', 7, 5, 40, 'Turing', 2560],
    ['A100', 8, 0, 108, 'Ampere', 6912],
    ['RTX 3090', 8, 6, 82, 'Ampere', 10496],
    ['RTX 4090', 8, 9, 128, 'Ada Lovelace', 16384],
    ['H100', 9, 0, 132, 'Hopper', 16896],
    ['RTX 5090', 12, 0, 170, 'Blackwell', 21760],
    ['a future card', 99, 0, 1, undefined, NaN],
  ])(
    '%s',
    async (name, computeCapabilityMajorNv, computeCapabilityMinorNv, maxComputeUnits, family, cores) => {
      const [device] = await present(nvidia, {
        name,
        computeCapabilityMajorNv,
        computeCapabilityMinorNv,
        maxComputeUnits,
      });
      expect([device.architecture.family, lanes(device)]).toEqual([family, cores]);
    },
  );

  test('everything about one card', async () => {
    const [{ architecture }] = await present(nvidia);
    expect(architecture).toEqual({
      vendor: 'nvidia',
      family: 'Pascal',
      generation: '6.1',
      chip: 'sm_61',
      warpWidth: 32,
      lanesPerUnit: 128,
      peakGflops: 8873,
      pciAddress: '0001:3b:01.1',
      uuid: '00112233-4455-6677-8899-aabbccddeeff',
    });
  });
});

describe('AMD', () => {
  test.each([
    ['ATI R600', 4, 'R600', 0, 64, 320],
    ['ATI RV610', 2, 'R600', 1, 16, 40],
    ['ATI RV770', 10, 'R700', 5, 64, 800],
    ['ATI RV710', 2, 'R700', 6, 32, 80],
    ['ATI RV730', 8, 'R700', 7, 32, 320],
    ['AMD CYPRESS (DRM 2.50.0, LLVM 15.0.6)', 20, 'Evergreen', 8, 64, 1600],
    ['Juniper', 10, 'Evergreen', 9, 64, 800],
    ['Cedar', 2, 'Evergreen', 11, 32, 80],
    ['Cayman', 24, 'Northern Islands', 15, 64, 1536],
    ['Tahiti', 32, 'GCN', 20, 64, 2048],
    ['Ellesmere', 36, 'GCN', undefined, 64, 2304],
    ['gfx90c:xnack-', 8, 'GCN', undefined, 64, 512],
    ['gfx90a:sramecc+:xnack-', 104, 'CDNA', undefined, 64, 6656],
    ['gfx942', 304, 'CDNA', undefined, 64, 19456],
    ['AMD Radeon RX 6800 (radeonsi, navi21, LLVM 17.0.6)', 60, 'RDNA', undefined, 32, 3840],
  ])('%s', async (name, maxComputeUnits, ...expected) => {
    const [device] = await present(atiStream, { name, maxComputeUnits });
    const { vendor, family, calTarget, warpWidth } = device.architecture;
    expect([vendor, family, calTarget, warpWidth, lanes(device)]).toEqual(['amd', ...expected]);
  });

  test("AMD's own driver counts RDNA units in pairs", async () => {
    const [rdna, vega] = await present(amd);
    expect([lanes(rdna), lanes(vega)]).toEqual([6144, 3840]);
    expect(rdna.architecture).toMatchObject({
      generation: 'RDNA 3',
      peakGflops: 61440,
      pciAddress: '0000:c3:00.0',
    });
    expect(vega.architecture).toMatchObject({ generation: 'GCN 5', chip: 'gfx906', peakGflops: 13440 });
  });

  test("the driver's answer beats the table", async () => {
    const [{ architecture }] = await present(amd, { name: 'gfx1030', wavefrontWidthAmd: 64 });
    expect(architecture.warpWidth).toBe(64);
  });

  test('features from R700 to Evergreen', async () => {
    const [rv710, rv770, cypress] = (await present(atiStream)).map(({ features }) => features);
    expect(rv710).toMatchObject({
      localMemory: 'emulated',
      fp64: 'absent',
      atomics: 'absent',
      images: 'absent',
    });
    expect(rv770).toMatchObject({
      localMemory: 'emulated',
      fp64: 'hardware',
      fma: 'emulated',
      int64: 'emulated',
    });
    expect(cypress).toMatchObject({
      localMemory: 'hardware',
      fma: 'hardware',
      atomics: 'hardware',
      svm: 'absent',
    });
  });
});

test('Intel', async () => {
  const [arc] = await present(intel);
  expect(arc.architecture).toMatchObject({
    vendor: 'intel',
    family: 'Xe-HPG',
    generation: '12.55',
    pciAddress: '0000:03:00.0',
  });
  expect(lanes(arc)).toBe(4096);
  expect(arc.features).toMatchObject({
    fp64: 'absent',
    fp16: 'hardware',
    spirv: 'hardware',
    subGroups: 'hardware',
  });
  const [battlemage] = await present(intel, { maxComputeUnits: 160, ipVersionIntel: (20 << 22) | (1 << 14) });
  expect([battlemage.architecture.family, lanes(battlemage)]).toEqual(['Xe2-HPG', 2560]);
});

test.each([
  [
    { name: 'Apple M1 Max', vendor: 'Apple' },
    { vendor: 'apple', generation: 'M1', chip: 'M1 Max', lanesPerUnit: 128 },
  ],
  [{ name: 'AMD Radeon Pro 560 Compute Engine', vendor: 'Apple' }, { vendor: 'amd' }],
  [
    { name: 'Mali-G610 MC6 r0p0', vendor: 'ARM' },
    { vendor: 'arm', family: 'Valhall', chip: 'Mali-G610', warpWidth: 16 },
  ],
  [
    { name: 'Mali-G52', vendor: 'ARM' },
    { family: 'Bifrost', warpWidth: 8 },
  ],
  [
    { name: 'QUALCOMM Adreno(TM)', vendor: 'QUALCOMM', openclCVersion: 'OpenCL C 2.0 Adreno(TM) 640' },
    { vendor: 'qualcomm', generation: '6xx', chip: 'Adreno 640' },
  ],
  [{ name: 'Unnamed', vendor: 'Some Corporation', vendorId: 0x10de }, { vendor: 'nvidia' }],
  [
    { name: 'AMD EPYC 9R14', vendor: 'Intel(R) Corporation', type: ['cpu'] },
    { vendor: 'amd', family: 'EPYC' },
  ],
  [{ name: 'cpu-riscv', vendor: 'SiFive', vendorId: 0x8086, type: ['cpu'] }, { vendor: 'unknown' }],
])('%j', async (device, expected) => {
  expect((await present({}, device))[0].architecture).toMatchObject(expected);
});

test('a CPU under PoCL', async () => {
  const [{ architecture, features }] = await present(pocl);
  expect(architecture).toMatchObject({
    vendor: 'intel',
    family: 'Xeon',
    chip: 'skylake-avx512',
    lanesPerUnit: 16,
  });
  expect(features).toMatchObject({
    localMemory: 'emulated',
    images: 'emulated',
    fp64: 'hardware',
    glSharing: 'absent',
  });
});

test('what is not known is left out', async () => {
  const [unknown, noClock] = await present({}, {}, { type: ['cpu'], maxClockFrequency: 0 });
  expect(unknown.architecture).toStrictEqual({ vendor: 'unknown' });
  expect(noClock.architecture).toStrictEqual({ vendor: 'unknown', lanesPerUnit: 1 });
});

test('software doubles, and an embedded profile', async () => {
  const [soft, embedded] = await present(
    {},
    { doubleFpConfig: ['softFloat'] },
    { profile: 'EMBEDDED_PROFILE' },
  );
  expect([soft.features.fp64, embedded.features.int64]).toEqual(['emulated', 'absent']);
});
