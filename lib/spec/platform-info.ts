import type { InfoTable } from './info';

/** The queries of `clGetPlatformInfo`. */
export const PLATFORM_INFO = {
  prefix: 'CL_PLATFORM',
  rows: {
    name: [0x0902, 'string'],
    vendor: [0x0903, 'string'],
    version: [0x0901, 'version'],
    profile: [0x0900, 'string'],
    extensions: [0x0904, 'spaceSet'],
    hostTimerResolution: [0x0905, 'size', '2.1'],
    numericVersion: [0x0906, 'packedVersion', '3.0 cl_khr_extended_versioning'],
    extensionsWithVersion: [0x0907, 'namedVersions', '3.0 cl_khr_extended_versioning'],
    icdSuffixKhr: [0x0920, 'string', 'cl_khr_icd'],
  },
} as const satisfies InfoTable;
