// What chip a device is. The driver's own answer comes first, then a table; the rest stays unknown.
import type { PciLocation } from '../../runtime/info-formats';
import type { Device, DeviceInfo } from '../device';
import { isSimulator } from '../features';
import { amd } from './amd';
import { cpu } from './cpu';
import { intel } from './intel';
import { apple, arm, qualcomm } from './mobile';
import { nvidia } from './nvidia';

/** Who made a chip. */
export type Vendor = 'nvidia' | 'amd' | 'intel' | 'apple' | 'arm' | 'qualcomm' | 'imagination' | 'unknown';

/** The design of a device. What neither the driver nor a table says is `undefined`. */
export interface Architecture {
  /** Who made the chip, which for a CPU need not be who wrote the driver. */
  readonly vendor: Vendor;
  /** Such as `'Hopper'`, `'RDNA'`, `'Evergreen'`, `'Xe-HPG'`, `'Valhall'` or `'EPYC'`. */
  readonly family?: string;
  /** In the vendor's own numbering: `'9.0'` (NVIDIA's compute capability), `'RDNA 3'`, `'12.55'` (Intel's IP version). */
  readonly generation?: string;
  /** What a compiler targets, such as `'sm_90'`, `'gfx1100'`, `'RV770'`, `'Mali-G610'` or `'haswell'`. */
  readonly chip?: string;
  /** AMD's CAL target number, for chips from R600 to Tahiti. */
  readonly calTarget?: number;
  /** Work-items in a warp or wavefront. A hint for sizing work-groups, not a promise of lock-step. */
  readonly warpWidth?: number;
  /** `float` lanes in each of the `info.maxComputeUnits` units. */
  readonly lanesPerUnit?: number;
  /** Estimated `float` peak: units × lanes × clock × 2, for a multiply-add on each lane in each cycle. */
  readonly peakGflops?: number;
  /** Such as `'0000:3b:00.0'`. */
  readonly pciAddress?: string;
  /** Identifies one card, also when two platforms list it. */
  readonly uuid?: string;
}

/** What one vendor's table contributes. `issueRate` is how many multiply-adds a lane can start in a cycle. */
export type Design = Omit<Architecture, 'vendor' | 'peakGflops' | 'pciAddress' | 'uuid'> & {
  readonly issueRate?: number;
};

const VENDORS: readonly [Vendor, RegExp, number[], ((info: DeviceInfo) => Design)?][] = [
  ['nvidia', /nvidia/i, [0x10de], nvidia],
  ['amd', /\b(amd|ati|radeon)\b|authenticamd|advanced micro/i, [0x1002, 0x1022], amd],
  ['intel', /\bintel\b|genuineintel/i, [0x8086], intel],
  ['apple', /\bapple\b/i, [0x1027f00], apple],
  ['qualcomm', /qualcomm|adreno|snapdragon/i, [], qualcomm],
  ['arm', /\b(arm|mali|immortalis|cortex|neoverse)\b/i, [0x13b5], arm],
  ['imagination', /imagination|powervr/i, []],
];

/** The name comes first, because Intel's runtime and Apple's run on other makers' chips. A CPU's vendor id is its driver's. */
function vendorOf({ info, type }: Device): (typeof VENDORS)[number] | undefined {
  return (
    VENDORS.find(([, pattern]) => pattern.test(info.name)) ??
    VENDORS.find(([, pattern]) => pattern.test(info.vendor)) ??
    VENDORS.find(([, , ids]) => type !== 'cpu' && ids.includes(info.vendorId))
  );
}

function pciLocation(info: DeviceInfo): PciLocation | undefined {
  const { pciBusIdNv: bus, pciSlotIdNv: slot, pciDomainIdNv: domain = 0 } = info;
  const known = bus !== undefined && slot !== undefined;
  const fromNvidia = known ? { domain, bus, device: slot >> 3, function: slot & 7 } : undefined;
  return info.pciBusInfoKhr ?? info.topologyAmd ?? fromNvidia;
}

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');

export function architectureOf(device: Device): Architecture {
  if (isSimulator(device)) return Object.freeze({ vendor: 'unknown' });
  const { info } = device;
  const [vendor = 'unknown', , , gpu] = vendorOf(device) ?? [];
  const table = device.type === 'cpu' ? cpu : device.type === 'gpu' ? gpu : undefined;
  const { issueRate = 1, ...design }: Design = table?.(info) ?? {};
  const megaflops =
    info.maxComputeUnits * (design.lanesPerUnit ?? 0) * info.maxClockFrequency * 2 * issueRate;
  const pci = pciLocation(info);
  const architecture: Architecture = {
    vendor,
    ...design,
    peakGflops: Math.round(megaflops / 100) / 10 || undefined,
    pciAddress: pci && `${hex(pci.domain, 4)}:${hex(pci.bus, 2)}:${hex(pci.device, 2)}.${pci.function}`,
    uuid: /[^0-]/.test(info.uuidKhr ?? '') ? info.uuidKhr : undefined,
  };
  const known = Object.entries(architecture).filter(([, value]) => value !== undefined);
  return Object.freeze(Object.fromEntries(known) as unknown as Architecture);
}
