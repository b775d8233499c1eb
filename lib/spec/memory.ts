import type { InfoTable } from './info';

export const CL_MEM_READ_WRITE = 1 << 0;
export const CL_MEM_WRITE_ONLY = 1 << 1;
export const CL_MEM_READ_ONLY = 1 << 2;
export const CL_MEM_USE_HOST_PTR = 1 << 3;
export const CL_MEM_ALLOC_HOST_PTR = 1 << 4;
export const CL_MEM_SVM_FINE_GRAIN_BUFFER = 1 << 10;
export const CL_MEM_SVM_ATOMICS = 1 << 11;
export const CL_MAP_READ = 1 << 0;
export const CL_MAP_WRITE = 1 << 1;
export const CL_MAP_WRITE_INVALIDATE_REGION = 1 << 2;
export const CL_MIGRATE_MEM_OBJECT_HOST = 1 << 0;
export const CL_MEM_CONTEXT = 0x1106;
export const CL_MEM_ASSOCIATED_MEMOBJECT = 0x1107;
export const CL_BUFFER_CREATE_TYPE_REGION = 0x1220;

/** The queries of `clGetMemObjectInfo` that give plain values. */
export const MEMORY_INFO = {
  prefix: 'CL_MEM',
  rows: {
    type: [
      0x1100,
      {
        oneOf: {
          buffer: 0x10f0,
          image2d: 0x10f1,
          image3d: 0x10f2,
          image2dArray: 0x10f3,
          image1d: 0x10f4,
          image1dArray: 0x10f5,
          image1dBuffer: 0x10f6,
          pipe: 0x10f7,
        },
      },
    ],
    flags: [
      0x1101,
      {
        flags: {
          readWrite: 1 << 0,
          writeOnly: 1 << 1,
          readOnly: 1 << 2,
          useHostPtr: 1 << 3,
          allocHostPtr: 1 << 4,
          copyHostPtr: 1 << 5,
          hostWriteOnly: 1 << 7,
          hostReadOnly: 1 << 8,
          hostNoAccess: 1 << 9,
        },
      },
    ],
    size: [0x1102, 'size'],
    hostPtr: [0x1103, 'ulong'],
    mapCount: [0x1104, 'uint', undefined, 'live'],
    referenceCount: [0x1105, 'uint', undefined, 'live'],
    offset: [0x1108, 'size'],
    usesSvmPointer: [0x1109, 'bool', '2.0'],
    properties: [0x110a, 'sizes', '3.0'],
  },
} as const satisfies InfoTable;

/** The queries of `clGetPipeInfo`. */
export const PIPE_INFO = {
  prefix: 'CL_PIPE',
  rows: {
    packetSize: [0x1120, 'uint'],
    maxPackets: [0x1121, 'uint'],
    properties: [0x1122, 'sizes', '3.0'],
  },
} as const satisfies InfoTable;
