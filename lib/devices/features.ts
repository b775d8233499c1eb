import { meets } from '../runtime/info';
import type { Device } from './device';

/** How a device provides an ability. `'hardware'` means that it is present and not known to be emulated. */
export type Support = 'hardware' | 'emulated' | 'absent';

/** The abilities in which devices differ. */
export interface DeviceFeatures {
  /** `local` memory; emulated where it is a part of global memory. */
  readonly localMemory: Support;
  /** `double`. */
  readonly fp64: Support;
  /** Arithmetic on `half`. */
  readonly fp16: Support;
  /** Fused multiply-add on `float`. `fma()` always exists, but is slow where it is emulated. */
  readonly fma: Support;
  /** `long` and `ulong`. */
  readonly int64: Support;
  /** Atomic operations on 32-bit integers. */
  readonly atomics: Support;
  /** Atomic operations on 64-bit integers. */
  readonly atomics64: Support;
  /** Images and samplers; emulated on a CPU. */
  readonly images: Support;
  /** Shared virtual memory. */
  readonly svm: Support;
  /** Programs in SPIR-V. */
  readonly spirv: Support;
  /** Sub-group functions; emulated on a CPU. */
  readonly subGroups: Support;
  /** Sharing buffers and textures with OpenGL. */
  readonly glSharing: Support;
}

/** The name of one of {@link DeviceFeatures}. */
export type Feature = keyof DeviceFeatures;

type Test = (device: Device) => boolean | undefined;

const has =
  (needs: string): Test =>
  ({ info }) =>
    meets(info, needs);
const onCpu: Test = ({ type }) => type === 'cpu';
// Intel's runtime leaves the FMA bit clear, but 256-bit integer vectors came to x86 together with FMA.
const hasAvx2: Test = (device) => onCpu(device) && device.info.nativeVectorWidthChar >= 32;
const isR700OrOlder: Test = ({ architecture }) => architecture.generation === 'TeraScale 1';

const FEATURES: Record<Feature, { present: Test; emulated?: Test }> = {
  localMemory: {
    present: ({ info }) => info.localMemType !== 'none',
    emulated: (device) => device.info.localMemType === 'global' || isR700OrOlder(device),
  },
  fp64: {
    present: ({ info }) => meets(info, 'cl_khr_fp64 cl_amd_fp64') || info.doubleFpConfig?.length > 0,
    emulated: ({ info }) => info.doubleFpConfig?.includes('softFloat'),
  },
  fp16: { present: has('cl_khr_fp16'), emulated: ({ info }) => info.halfFpConfig?.includes('softFloat') },
  fma: {
    present: ({ type }) => type !== 'custom',
    emulated: (device) =>
      !(device.info.singleFpConfig?.includes('fma') || hasAvx2(device)) || isR700OrOlder(device),
  },
  int64: {
    present: ({ info }) => info.profile === 'FULL_PROFILE' || meets(info, 'cles_khr_int64'),
    emulated: ({ architecture }) => architecture.generation?.startsWith('TeraScale'),
  },
  atomics: {
    present: ({ info }) =>
      meets(info, 'cl_khr_global_int32_base_atomics') ||
      (info.profile === 'FULL_PROFILE' && meets(info, '1.1')),
  },
  atomics64: { present: has('cl_khr_int64_base_atomics') },
  images: { present: ({ info }) => info.imageSupport, emulated: onCpu },
  svm: { present: ({ info }) => Boolean(info.svmCapabilities?.length) },
  spirv: { present: ({ info }) => info.ilVersion?.some((name) => name.startsWith('SPIR-V')) },
  subGroups: {
    present: ({ info }) =>
      meets(info, 'cl_khr_subgroups cl_intel_subgroups') || Boolean(info.maxNumSubGroups),
    emulated: onCpu,
  },
  glSharing: { present: has('cl_khr_gl_sharing cl_APPLE_gl_sharing') },
};

export const FEATURE_NAMES = Object.keys(FEATURES) as Feature[];

/** Whether kernels are interpreted, as Oclgrind does, and not run by the processor that the device claims to be. */
export function isSimulator({ info }: Device): boolean {
  return info.type.includes('cpu') && info.type.includes('gpu');
}

export function featuresOf(device: Device): DeviceFeatures {
  const support = (name: Feature): Support => {
    const { present, emulated } = FEATURES[name];
    if (!present(device)) return 'absent';
    return isSimulator(device) || emulated?.(device) ? 'emulated' : 'hardware';
  };
  const entries = FEATURE_NAMES.map((name) => [name, support(name)]);
  return Object.freeze(Object.fromEntries(entries) as DeviceFeatures);
}
