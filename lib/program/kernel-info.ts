import type { Device } from '../devices';
import { missingFeature } from '../errors/missing-feature';
import { checkInteger, checkOptions, outOfRange } from '../errors/misuse';
import { chooseDevice } from '../queue/command-queue';
import { type Argument, Out } from '../runtime/call';
import { createInfo, type Fetch, type Info } from '../runtime/info';
import {
  CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
  KERNEL_INFO,
  SUB_GROUP_INFO,
  WORK_GROUP_INFO,
} from '../spec/kernel';
import { STATUS } from '../spec/status';
import type { Kernel } from './kernel';
import type { Extent } from './range';

/** The plain `clGetKernelInfo` queries, as properties. */
export type KernelInfo = Info<typeof KERNEL_INFO>;

/** The `clGetKernelWorkGroupInfo` queries. `localMemSize` includes the local arguments of the last launch. */
export type WorkGroupInfo = Info<typeof WORK_GROUP_INFO>;

/** The `clGetKernelSubGroupInfo` queries. One whose input is not among the {@link SubGroupOptions} is `undefined`. */
export type SubGroupInfo = Info<typeof SUB_GROUP_INFO>;

/** Options of {@link Kernel.subGroupInfo}. */
export interface SubGroupOptions {
  /** One of the context's devices; by default the first. */
  readonly device?: Device;
  /** A work-group size, for `maxSubGroupSizeForNdrange` and `subGroupCountForNdrange`. */
  readonly local?: Extent;
  /** A number of sub-groups, for `localSizeForSubGroupCount`. */
  readonly count?: number;
}

function fetcher(
  kernel: Kernel,
  name: 'clGetKernelInfo' | 'clGetKernelWorkGroupInfo',
  ...args: Argument[]
): Fetch {
  return (code) => {
    kernel.checkAlive();
    return kernel.context.engine.query(name, [kernel.handle, ...args, code]);
  };
}

export function kernelInfo(kernel: Kernel): KernelInfo {
  return createInfo(KERNEL_INFO, fetcher(kernel, 'clGetKernelInfo'));
}

export function workGroupInfo(kernel: Kernel, device: Device | undefined): WorkGroupInfo {
  const { id, info } = chooseDevice(kernel.context, device);
  return createInfo(WORK_GROUP_INFO, fetcher(kernel, 'clGetKernelWorkGroupInfo', id), info);
}

export function subGroupInfo(kernel: Kernel, options: SubGroupOptions): SubGroupInfo {
  checkOptions('subGroupInfo()', options, ['device', 'local', 'count']);
  const device = chooseDevice(kernel.context, options.device);
  const sizes = (option: string, extent: Extent | undefined): number[] | undefined =>
    extent === undefined
      ? extent
      : [extent].flat().map((size) => checkInteger(`The option '${option}'`, size, 1));
  const local = sizes('local', options.local);
  const count = sizes('count', options.count);
  if (local?.length === 0 || local?.[3])
    throw outOfRange("The option 'local'", 'of 1 to 3 dimensions', local);
  if (device.features.subGroups === 'absent' || !device.platform.atLeast(2, 1))
    throw missingFeature('subGroupInfo()', 'the sub-groups of OpenCL 2.1', device);

  const { maxSubGroupSizeForNdrange, subGroupCountForNdrange } = SUB_GROUP_INFO.rows;
  const fetch: Fetch = (code) => {
    kernel.checkAlive();
    const shape = code === CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT;
    const input = shape
      ? count
      : code === maxSubGroupSizeForNdrange[0] || code === subGroupCountForNdrange[0]
        ? local
        : [];
    if (!input) return STATUS.CL_INVALID_VALUE;
    // The size of the answer is an input too: it chooses the number of dimensions.
    const answer = new Uint8Array(shape ? 8 * (local?.length ?? 1) : 8);
    const args = [code, input.length * 8, input.length ? input : null, answer.length, new Out(answer), null];
    return (
      kernel.context.engine.attempt('clGetKernelSubGroupInfo', [kernel.handle, device.id, ...args]) || answer
    );
  };
  return createInfo(SUB_GROUP_INFO, fetch, device.info);
}
