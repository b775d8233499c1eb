import type { InfoTable } from './info';

/** Which channels a pixel has, in the order of memory. Drivers disagree on the size of `CL_Rx`, `CL_RGx` and `CL_sRGBx`. */
export const CHANNEL_ORDERS = {
  r: 0x10b0,
  a: 0x10b1,
  rg: 0x10b2,
  ra: 0x10b3,
  rgb: 0x10b4,
  rgba: 0x10b5,
  bgra: 0x10b6,
  argb: 0x10b7,
  intensity: 0x10b8,
  luminance: 0x10b9,
  rgbx: 0x10bc,
  depth: 0x10bd,
  srgb: 0x10bf,
  srgba: 0x10c1,
  sbgra: 0x10c2,
  abgr: 0x10c3,
} as const;

/** How a channel is stored: its code, the scalar that holds it, and whether that scalar holds a whole pixel. */
export const CHANNEL_TYPES = {
  snormInt8: [0x10d0, 'char'],
  snormInt16: [0x10d1, 'short'],
  unormInt8: [0x10d2, 'uchar'],
  unormInt16: [0x10d3, 'ushort'],
  unormShort565: [0x10d4, 'ushort', 'packed'],
  unormShort555: [0x10d5, 'ushort', 'packed'],
  unormInt101010: [0x10d6, 'uint', 'packed'],
  signedInt8: [0x10d7, 'char'],
  signedInt16: [0x10d8, 'short'],
  signedInt32: [0x10d9, 'int'],
  unsignedInt8: [0x10da, 'uchar'],
  unsignedInt16: [0x10db, 'ushort'],
  unsignedInt32: [0x10dc, 'uint'],
  halfFloat: [0x10dd, 'half'],
  float: [0x10de, 'float'],
  unormInt24: [0x10df, 'uint', 'packed'],
  unormInt101010_2: [0x10e0, 'uint', 'packed'],
} as const;

/** The kinds of image: each one's `cl_mem_object_type`, and the sizes that it has. */
export const IMAGE_TYPES = {
  '1d': [0x10f4, ['width']],
  '1d-array': [0x10f5, ['width', 'layers']],
  '1d-buffer': [0x10f6, ['width']],
  '2d': [0x10f1, ['width', 'height']],
  '2d-array': [0x10f3, ['width', 'height', 'layers']],
  '3d': [0x10f2, ['width', 'height', 'depth']],
} as const;

export const CL_IMAGE_FORMAT = 0x1110;

/** The queries of `clGetImageInfo` that give plain values. */
export const IMAGE_INFO = {
  prefix: 'CL_IMAGE',
  rows: {
    elementSize: [0x1111, 'size'],
    rowPitch: [0x1112, 'size'],
    slicePitch: [0x1113, 'size'],
    width: [0x1114, 'size'],
    height: [0x1115, 'size'],
    depth: [0x1116, 'size'],
    arraySize: [0x1117, 'size'],
    numMipLevels: [0x1119, 'uint'],
    numSamples: [0x111a, 'uint'],
  },
} as const satisfies InfoTable;

export const ADDRESSING_MODES = {
  none: 0x1130,
  clampToEdge: 0x1131,
  clamp: 0x1132,
  repeat: 0x1133,
  mirroredRepeat: 0x1134,
} as const;

export const FILTER_MODES = { nearest: 0x1140, linear: 0x1141 } as const;

/** The queries of `clGetSamplerInfo` that give plain values. */
export const SAMPLER_INFO = {
  prefix: 'CL_SAMPLER',
  rows: {
    referenceCount: [0x1150, 'uint', undefined, 'live'],
    normalizedCoords: [0x1152, 'bool'],
    addressingMode: [0x1153, { oneOf: ADDRESSING_MODES }],
    filterMode: [0x1154, { oneOf: FILTER_MODES }],
    properties: [0x1158, 'sizes', '3.0'],
  },
} as const satisfies InfoTable;
