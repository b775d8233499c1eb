import type { InfoTable } from './info';

export const CL_KERNEL_WORK_GROUP_SIZE = 0x11b0;
export const CL_KERNEL_COMPILE_WORK_GROUP_SIZE = 0x11b1;
export const CL_KERNEL_LOCAL_MEM_SIZE = 0x11b2;
export const CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT = 0x11b8;

/** The queries of `clGetKernelInfo` that give plain values. */
export const KERNEL_INFO = {
  prefix: 'CL_KERNEL',
  rows: {
    functionName: [0x1190, 'string'],
    numArgs: [0x1191, 'uint'],
    referenceCount: [0x1192, 'uint', undefined, 'live'],
    attributes: [0x1195, 'string'],
  },
} as const satisfies InfoTable;

/** The queries of `clGetKernelWorkGroupInfo`. */
export const WORK_GROUP_INFO = {
  prefix: 'CL_KERNEL',
  rows: {
    workGroupSize: [CL_KERNEL_WORK_GROUP_SIZE, 'size'],
    compileWorkGroupSize: [CL_KERNEL_COMPILE_WORK_GROUP_SIZE, 'sizes'],
    localMemSize: [CL_KERNEL_LOCAL_MEM_SIZE, 'size', undefined, 'live'],
    preferredWorkGroupSizeMultiple: [0x11b3, 'size'],
    privateMemSize: [0x11b4, 'size'],
    globalWorkSize: [0x11b5, 'sizes', '?'],
  },
} as const satisfies InfoTable;

/** The queries of `clGetKernelSubGroupInfo`. */
export const SUB_GROUP_INFO = {
  prefix: 'CL_KERNEL',
  rows: {
    maxSubGroupSizeForNdrange: [0x2033, 'size', '?'],
    subGroupCountForNdrange: [0x2034, 'size', '?'],
    localSizeForSubGroupCount: [CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 'sizes', '?'],
    maxNumSubGroups: [0x11b9, 'size', '?'],
    compileNumSubGroups: [0x11ba, 'size', '?'],
  },
} as const satisfies InfoTable;
