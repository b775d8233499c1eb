// Sub-devices: checking how a device is to be split, and counting who still needs each part.
import { checkInteger, checkOptions, outOfRange, wrongType } from '../errors/misuse';
import { OpenCLError } from '../errors/opencl-error';
import type { Driver } from '../runtime/driver';
import { createInfo } from '../runtime/info';
import { AFFINITY_DOMAINS, PARTITIONS } from '../spec/device';
import { DEVICE_INFO } from '../spec/device-info';
import { STATUS } from '../spec/status';
import type { Device, DeviceInfo } from './device';
import { listIds } from './discovery';

/** How to split a device. `info.partitionProperties` lists the ways that it allows. */
export type Partition =
  /** As many sub-devices as fit, each with this many compute units. */
  | { equally: number }
  /** One sub-device for each count of compute units. */
  | { counts: readonly number[] }
  /** One sub-device for each NUMA node, or for each group of units that share a cache. */
  | { affinity: keyof typeof AFFINITY_DOMAINS };

const WAYS = { equally: 'equally', counts: 'byCounts', affinity: 'byAffinityDomain' } as const;

export async function partition(device: Device, how: Partition): Promise<bigint[]> {
  checkOptions('partition()', how, Object.keys(WAYS));
  const [way, ...others] = Object.keys(how) as (keyof typeof WAYS)[];
  if (!way || others.length > 0) {
    throw wrongType('The options of partition()', 'exactly one of equally, counts and affinity', how);
  }
  const allowed = device.platform.atLeast(1, 2) ? (device.info.partitionProperties ?? []) : [];
  if (!allowed.includes(WAYS[way])) {
    const ways = Object.entries(WAYS).flatMap(([option, name]) => (allowed.includes(name) ? option : []));
    const message = `'${device.name}' cannot be partitioned with '${way}'; it allows: ${ways.join(', ') || 'none'}`;
    throw new OpenCLError(STATUS.CL_DEVICE_PARTITION_FAILED, message);
  }
  const properties = [PARTITIONS[WAYS[way]], ...valuesOf(device, how), 0];
  return listIds(device.platform.driver, 'clCreateSubDevices', [device.id, properties]);
}

function valuesOf({ info }: Device, how: Partition): number[] {
  const units = info.maxComputeUnits;
  if ('equally' in how) return [checkInteger("The option 'equally'", how.equally, 1, units)];
  if ('affinity' in how) {
    const domains = info.partitionAffinityDomain;
    if (domains.includes(how.affinity)) return [AFFINITY_DOMAINS[how.affinity]];
    throw outOfRange("The option 'affinity'", `one of ${domains.join(', ')}`, how.affinity);
  }
  const subject = "The option 'counts'";
  if (!Array.isArray(how.counts)) throw wrongType(subject, 'an array of numbers', how.counts);
  const most = info.partitionMaxSubDevices;
  if (how.counts.length < 1 || how.counts.length > most) {
    throw outOfRange(subject, `a list of 1 to ${most} counts`, how.counts);
  }
  const counts = Array.from(how.counts, (count) => checkInteger("Each of 'counts'", count, 1, units));
  if (counts.reduce((sum, count) => sum + count) > units) {
    throw outOfRange(subject, `at most ${units} compute units in all`, counts);
  }
  return [...counts, 0];
}

/** Releases a sub-device, and then its parent, when the last of those who need it has let go. */
export class SubDeviceReference {
  private released = false;
  private holders = 0;

  constructor(
    private readonly driver: Driver,
    private readonly id: bigint,
    private readonly releaseParent: () => Promise<void> | void,
  ) {}

  /** Reads every query now, so that a disposed sub-device can still be described. */
  readInfo(): DeviceInfo {
    const info = createInfo(DEVICE_INFO, (code) =>
      this.released ? STATUS.CL_INVALID_DEVICE : this.driver.query('clGetDeviceInfo', [this.id, code]),
    );
    info.toJSON();
    return info;
  }

  retain(): () => Promise<void> {
    this.holders++;
    return async () => {
      if (--this.holders > 0) return;
      this.released = true;
      await this.driver.attemptLater('clReleaseDevice', [this.id]);
      await this.releaseParent();
    };
  }
}
