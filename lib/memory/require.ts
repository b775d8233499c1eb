import type { Device } from '../devices';
import { missingFeature } from '../errors/missing-feature';

/** Throws unless each device has a feature. Memory belongs to a context, so any of its devices may use it. */
export function requireFeature(
  devices: readonly Device[],
  subject: string,
  feature: string,
  has: (device: Device) => unknown,
): void {
  const lacking = devices.find((device) => !has(device));
  if (lacking) throw missingFeature(subject, feature, lacking);
}
