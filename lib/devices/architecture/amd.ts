import type { DeviceInfo } from '../device';
import type { Design } from '.';

type Vliw = [chip: string, calTarget: number, wavefront: number, ...otherNames: string[]];

/** The VLIW chips. A unit runs a quarter of a wavefront at once, on `slots` lanes for each work-item. */
const TERASCALE: readonly { family: string; generation: number; slots: number; chips: Vliw[] }[] = [
  {
    family: 'R600',
    generation: 1,
    slots: 5,
    chips: [
      ['R600', 0, 64],
      ['RV610', 1, 16],
      ['RV630', 2, 32],
      ['RV670', 3, 64],
    ],
  },
  {
    family: 'R700',
    generation: 1,
    slots: 5,
    chips: [
      ['RV770', 5, 64],
      ['RV710', 6, 32],
      ['RV730', 7, 32],
    ],
  },
  {
    family: 'Evergreen',
    generation: 2,
    slots: 5,
    chips: [
      ['Cypress', 8, 64, 'RV870', 'Hemlock'],
      ['Juniper', 9, 64, 'RV840'],
      ['Redwood', 10, 64],
      ['Cedar', 11, 32],
      ['Sumo', 12, 64, 'Sumo2'],
      ['SuperSumo', 13, 64],
      ['Wrestler', 14, 32, 'Palm'],
    ],
  },
  {
    family: 'Northern Islands',
    generation: 2,
    slots: 5,
    chips: [
      ['Barts', 17, 64],
      ['Turks', 18, 64],
      ['Caicos', 19, 64],
    ],
  },
  { family: 'Northern Islands', generation: 3, slots: 4, chips: [['Cayman', 15, 64]] },
];

const TAHITI_CAL_TARGET = 20;

/** Later chips, by the `gfx` target or by the code name that AMD's older drivers and Mesa give. */
const GENERATIONS: readonly [generation: string, chips: RegExp][] = [
  ['GCN 1', /^(gfx60\d|tahiti|pitcairn|(cape)?verde|oland|hainan)$/],
  ['GCN 2', /^(gfx70\d|bonaire|hawaii|kaveri|kabini|mullins)$/],
  ['GCN 3', /^(gfx80[125]|gfx810|tonga|fiji|iceland|carrizo|stoney)$/],
  ['GCN 4', /^(gfx80[34]|ellesmere|baffin|polaris1\d|vegam)$/],
  ['CDNA 1', /^(gfx908|arcturus|mi100)$/],
  ['CDNA 2', /^(gfx90a|aldebaran|mi200)$/],
  ['CDNA 3', /^gfx94\d$/],
  ['CDNA 4', /^gfx950$/],
  ['GCN 5', /^(gfx90[\dc]|vega[12]\d|raven2?|renoir)$/],
  ['RDNA 1', /^(gfx101\d|navi1\d)$/],
  ['RDNA 2', /^(gfx103\d|navi2\d|vangogh|rembrandt)$/],
  ['RDNA 3', /^(gfx11[05]\d|navi3\d|phoenix)$/],
  ['RDNA 4', /^gfx120\d$/],
];

export function amd(info: DeviceInfo): Design {
  const words = info.name.match(/[a-z\d]+/gi) ?? [];
  const design = words.map((word) => terascale(word) ?? gcnOrLater(word, info)).find(Boolean) ?? {
    chip: words.find((word) => /^gfx[\da-f]+$/.test(word)),
  };
  const queriedLanes = (info.simdPerComputeUnitAmd ?? 0) * (info.simdWidthAmd ?? 0);
  // On RDNA the queries describe one compute unit while the driver counts pairs, so the table decides there.
  const lanes = design.family === 'RDNA' ? 0 : queriedLanes * (info.simdInstructionWidthAmd ?? 0);
  return {
    ...design,
    warpWidth: info.wavefrontWidthAmd || design.warpWidth,
    lanesPerUnit: lanes || design.lanesPerUnit,
  };
}

function terascale(word: string): Design | undefined {
  for (const { family, generation, slots, chips } of TERASCALE) {
    for (const [chip, calTarget, warpWidth, ...otherNames] of chips) {
      if (![chip, ...otherNames].some((name) => name.toLowerCase() === word.toLowerCase())) continue;
      const lanesPerUnit = (warpWidth / 4) * slots;
      return { family, generation: `TeraScale ${generation}`, chip, calTarget, warpWidth, lanesPerUnit };
    }
  }
  return undefined;
}

function gcnOrLater(chip: string, info: DeviceInfo): Design | undefined {
  const name = chip.toLowerCase();
  const [generation] = GENERATIONS.find(([, chips]) => chips.test(name)) ?? [];
  if (!generation) return undefined;
  const family = generation.split(' ')[0];
  const countsPairs = family === 'RDNA' && info.extensions.has('cl_amd_device_attribute_query');
  return {
    family,
    generation,
    chip,
    calTarget: name === 'tahiti' ? TAHITI_CAL_TARGET : undefined,
    warpWidth: family === 'RDNA' ? 32 : 64,
    lanesPerUnit: countsPairs ? 128 : 64,
    issueRate: /^[RC]DNA [34]/.test(generation) ? 2 : 1,
  };
}
