import type { StructType } from '../types';
import { VECTOR_WIDTHS } from '../types/layout';
import { declare } from '../types/struct';
import type { Real } from './defines';

/** Turns an extension on where the device has it. */
export const enable = (extension: string): string =>
  `#ifdef ${extension}\n#pragma OPENCL EXTENSION ${extension} : enable\n#endif\n`;

/** Whether source, with its comments blanked, declares a type of this name. */
export function declares(code: string, name: string): boolean {
  const ending = String.raw`(?:\}\s*(?:__attribute__\s*\(\([^;{}]*\)\)\s*)?|\btypedef\s[\w\s]{1,200}\s)${name}\s*[;,]`;
  return new RegExp(String.raw`\bstruct\s+${name}\s*\{|${ending}`).test(code);
}

/** The declarations that go before a source: the `real` types and the structs. */
export function typeLines(real: Real | undefined, structs: readonly StructType[]): string {
  const reals = real ? ['', ...VECTOR_WIDTHS].map((width) => `typedef ${real}${width} real${width};\n`) : [];
  const text = reals.join('') + declare(structs);
  const extensions = [/\bdouble/.test(text) && 'cl_khr_fp64', /\bhalf/.test(text) && 'cl_khr_fp16'];
  return extensions.map((name) => (name ? enable(name) : '')).join('') + text;
}
