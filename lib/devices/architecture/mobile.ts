// GPUs that are known by their names alone.
import type { DeviceInfo } from '../device';
import type { Design } from '.';

export function apple({ name }: DeviceInfo): Design {
  const [chip, generation] = /\b(M\d+)( Pro| Max| Ultra)?/.exec(name) ?? [];
  return chip ? { family: 'Apple silicon', generation, chip, warpWidth: 32, lanesPerUnit: 128 } : {};
}

/** Midgard has vector units and no warps. */
const MALI: readonly [models: RegExp, family: string, warpWidth?: number][] = [
  [/^T[678]\d\d$/, 'Midgard'],
  [/^G(31|51|71|72)$/, 'Bifrost', 4],
  [/^G(52|76)$/, 'Bifrost', 8],
  [/^G(57|68|77|78|[3567]10|[67]15)$/, 'Valhall', 16],
  [/^G([679]2[05]|[12])$/, '5th Gen', 16],
];

export function arm({ name }: DeviceInfo): Design {
  const [chip, model = ''] = /\b(?:Mali|Immortalis)-([TG]\d+)/i.exec(name) ?? [];
  const [, family, warpWidth] = MALI.find(([models]) => models.test(model.toUpperCase())) ?? [];
  return { family, chip, warpWidth };
}

export function qualcomm({ name, version, openclCVersion }: DeviceInfo): Design {
  // The name is often no more than "QUALCOMM Adreno(TM)", with the model in a version string.
  const texts = `${name}\n${openclCVersion?.text}\n${version.text}`;
  const model = /Adreno(?:\(TM\))? +(X?\d[\w-]*)/i.exec(texts)?.[1];
  if (!model) return { family: /adreno/i.test(texts) ? 'Adreno' : undefined };
  return {
    family: 'Adreno',
    generation: model.replace(/^(\d)\d\d.*/, '$1xx').split('-')[0],
    chip: `Adreno ${model}`,
  };
}
