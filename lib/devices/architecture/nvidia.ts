import type { DeviceInfo } from '../device';
import type { Design } from '.';

/** Family and `float` lanes per multiprocessor, by compute capability or else by its major number. */
const CAPABILITIES: Record<string, [family: string, lanes: number]> = {
  '1': ['Tesla', 8],
  '2.0': ['Fermi', 32],
  '2.1': ['Fermi', 48],
  '3': ['Kepler', 192],
  '5': ['Maxwell', 128],
  '6.0': ['Pascal', 64],
  '6': ['Pascal', 128],
  '7': ['Volta', 64],
  '7.5': ['Turing', 64],
  '8.0': ['Ampere', 64],
  '8': ['Ampere', 128],
  '8.9': ['Ada Lovelace', 128],
  '9': ['Hopper', 128],
  '10': ['Blackwell', 128],
  '11': ['Blackwell', 128],
  '12': ['Blackwell', 128],
};

export function nvidia(info: DeviceInfo): Design {
  const { computeCapabilityMajorNv: major, computeCapabilityMinorNv: minor, warpSizeNv = 32 } = info;
  if (major === undefined || minor === undefined) return { warpWidth: warpSizeNv };
  const generation = `${major}.${minor}`;
  const [family, lanesPerUnit] = CAPABILITIES[generation] ?? CAPABILITIES[major] ?? [];
  return { family, generation, chip: `sm_${major}${minor}`, warpWidth: warpSizeNv, lanesPerUnit };
}
