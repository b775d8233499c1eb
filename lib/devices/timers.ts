import { missingFeature } from '../errors/missing-feature';
import { Out } from '../runtime/call';
import type { Device } from './device';

/** One instant on two clocks, in nanoseconds. */
export interface Timers {
  /** On the device's clock, which is that of an event's timing. */
  readonly device: bigint;
  /** On the clock of {@link Device.hostTimer}. */
  readonly host: bigint;
}

function checkTimers(device: Device, caller: string): void {
  device.checkAlive();
  if (!device.platform.info.hostTimerResolution)
    throw missingFeature(caller, 'device and host timers', device);
}

export async function readTimers(device: Device): Promise<Timers> {
  checkTimers(device, 'timers()');
  const stamps = new BigUint64Array(2);
  const outs = [new Out(stamps.subarray(0, 1)), new Out(stamps.subarray(1))];
  const release = device.retain();
  await device.platform.driver.callLater('clGetDeviceAndHostTimer', [device.id, ...outs]).finally(release);
  return { device: stamps[0]!, host: stamps[1]! };
}

export function readHostTimer(device: Device): bigint {
  checkTimers(device, 'hostTimer()');
  const stamp = new BigUint64Array(1);
  device.platform.driver.call('clGetHostTimer', [device.id, new Out(stamp)]);
  return stamp[0]!;
}
