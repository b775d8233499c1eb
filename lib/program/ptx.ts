// NVIDIA's compiler describes a kernel that has no parameters with empty lists, which its own assembler refuses.

/** Whether a build log shows that fault. */
export function isPtxSyntaxError(log: string): boolean {
  return /^ptxas .*Parsing error near '}'/m.test(log);
}

/** Gives each empty list one item. Nothing reads it, since the count of parameters stands apart. */
export function mendPtx(ptx: Uint8Array): Uint8Array {
  const text = Buffer.from(ptx).toString('latin1');
  return Buffer.from(text.replace(/^(\t"cl_kernel_arg_\w+")(?=\r?\n})/gm, '$1,\n\t""'), 'latin1');
}

/** The log of a build that was mended. */
export function withoutPtxErrors(log: string): string {
  return log.replace(/^ptxas .*fatal.*\s*/gm, '').trim();
}
