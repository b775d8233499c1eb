import type { InfoTable } from './info';

/** The queries of `clGetProgramInfo` that give plain values. */
export const PROGRAM_INFO = {
  prefix: 'CL_PROGRAM',
  rows: {
    referenceCount: [0x1160, 'uint', undefined, 'live'],
    numDevices: [0x1162, 'uint'],
    source: [0x1164, 'string'],
    numKernels: [0x1167, 'size'],
    kernelNames: [0x1168, 'semicolonList'],
    scopeGlobalCtorsPresent: [0x116a, 'bool', '2.2'],
    scopeGlobalDtorsPresent: [0x116b, 'bool', '2.2'],
  },
} as const satisfies InfoTable;

/** The queries of `clGetProgramBuildInfo`. */
export const PROGRAM_BUILD_INFO = {
  prefix: 'CL_PROGRAM_BUILD',
  rows: {
    status: [0x1181, { oneOf: { success: 0, none: 0xffffffff, error: 0xfffffffe, inProgress: 0xfffffffd } }],
    options: [0x1182, 'string'],
    log: [0x1183, 'string'],
    binaryType: [0x1184, { oneOf: { none: 0, compiledObject: 1, library: 2, executable: 4 } }],
    globalVariableTotalSize: [0x1185, 'size', '2.0'],
  },
} as const satisfies InfoTable;
