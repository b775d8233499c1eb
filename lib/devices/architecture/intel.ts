import type { DeviceInfo } from '../device';
import type { Design } from '.';

/** Families by IP version: the major number, then the range of minor ones. A compute unit is one EU. */
const FAMILIES: readonly [major: number, from: number, to: number, family: string, lanes: number][] = [
  [8, 0, 255, 'Gen8', 8],
  [9, 0, 255, 'Gen9', 8],
  [11, 0, 255, 'Gen11', 8],
  [12, 0, 10, 'Xe-LP', 8],
  [12, 50, 50, 'Xe-HP', 8],
  [12, 55, 57, 'Xe-HPG', 8],
  [12, 60, 61, 'Xe-HPC', 16],
  [12, 70, 71, 'Xe-LPG', 8],
  [12, 74, 74, 'Xe-LPG+', 8],
  [20, 1, 2, 'Xe2-HPG', 16],
  [20, 4, 4, 'Xe2-LPG', 16],
  [30, 0, 255, 'Xe3', 16],
];

/** Intel's compiler picks a width for each kernel, so no `warpWidth` is given; `info.subGroupSizesIntel` lists the choices. */
export function intel({ ipVersionIntel = 0, idIntel, name }: DeviceInfo): Design {
  // The extension declares a `cl_version`, but the driver packs 10 bits of major, 8 of minor and 14 more.
  const [major, minor] = [ipVersionIntel >>> 22, (ipVersionIntel >>> 14) & 255];
  const chip = idIntel ? `0x${idIntel.toString(16).padStart(4, '0')}` : undefined;
  if (major < 8) return { chip, lanesPerUnit: /\b(U?HD|Iris)\b/.test(name) ? 8 : undefined };
  const row = FAMILIES.find((each) => each[0] === major && each[1] <= minor && minor <= each[2]);
  return { family: row?.[3], generation: `${major}.${minor}`, chip, lanesPerUnit: row?.[4] };
}
