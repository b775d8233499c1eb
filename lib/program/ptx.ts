// NVIDIA's compiler describes a kernel that has no parameters with empty lists, which its own assembler refuses.

/** Whether a build log shows that fault. */
export function isPtxSyntaxError(log: string): boolean {
  return /^ptxas .*Parsing error near '}'/m.test(log);
}

const EMPTY_LIST = /^\.metadata \d+ \{\s*"cl_kernel_arg_\w+"\s*\}/gm;
const NO_PARAMETERS = /^\.metadata \d+ \{\s*"cl_kernel_arg_info",\s*"[^"]*",\s*\.b32 0,[^}]*\}/gm;
const EMPTY_SECTION = /^\.metadata_section \{\s*\}.*/m;

/** Removes those descriptions. The driver needs none for such a kernel, and allows gaps in their numbers. */
export function mendPtx(ptx: Uint8Array): Uint8Array {
  const text = Buffer.from(ptx).toString('latin1');
  return Buffer.from(
    text.replace(EMPTY_LIST, '').replace(NO_PARAMETERS, '').replace(EMPTY_SECTION, ''),
    'latin1',
  );
}

/** The log of a build that was mended. */
export function withoutPtxErrors(log: string): string {
  return log.replace(/^ptxas .*fatal.*\s*/gm, '').trim();
}
