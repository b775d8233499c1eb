import type { DeviceInfo } from '../device';
import type { Design } from '.';

/** PoCL's names are its driver, LLVM's name for the instruction set that it compiles for, then the CPU's own name. */
const POCL_NAME = /^(?:pthread|basic|cpu(?:-minimal|-tbb)?)-([a-z\d]+(?:-(?:avx\d*|[a-z]\d+[a-z]*))?)(?:-|$)/;
const BRANDS = /\b(Xeon|Core|Atom|Celeron|Pentium|EPYC|Threadripper|Ryzen|Athlon|Opteron|Cortex|Neoverse)\b/i;

/** A compute unit is one hardware thread, and its lanes are those of one vector register. */
export function cpu({ name, nativeVectorWidthFloat }: DeviceInfo): Design {
  const apple = /\bApple (M\d+)/.exec(name)?.[1];
  return {
    family: apple ? 'Apple silicon' : BRANDS.exec(name)?.[1],
    generation: apple,
    chip: POCL_NAME.exec(name)?.[1],
    lanesPerUnit: nativeVectorWidthFloat || undefined,
  };
}
