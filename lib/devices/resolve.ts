import { describe, wrongType } from '../errors/misuse';
import type { DeviceCriteria } from './criteria';
import { Device } from './device';

/** The devices of a new context, from whatever its caller gave: one, several of one platform, or criteria. */
export async function resolveDevices(target: unknown): Promise<readonly Device[]> {
  const given: readonly unknown[] = Array.isArray(target) ? target : [target];
  if (given.length === 0)
    throw new RangeError('A context needs at least one device, but was given an empty list');
  if (!given.some((each) => each instanceof Device)) return [await Device.select(target as DeviceCriteria)];
  const devices = given.map((device) => {
    if (!(device instanceof Device)) throw wrongType("Each of a context's devices", 'a Device', device);
    device.checkAlive();
    return device;
  });
  const stranger = devices.find(({ platform }) => platform !== devices[0]!.platform);
  if (!stranger) return [...new Set(devices)];
  throw new TypeError(
    `A context's devices must share a platform, but ${describe(devices[0])} and ${describe(stranger)} do not; opencl-ts/pool spans platforms`,
  );
}
