// Programs and the signatures of their kernels.

export const CL_PROGRAM_BINARY_SIZES = 0x1165;
export const CL_PROGRAM_BINARIES = 0x1166;
export const CL_PROGRAM_NUM_KERNELS = 0x1167;
export const CL_PROGRAM_KERNEL_NAMES = 0x1168;
export const CL_PROGRAM_BUILD_LOG = 0x1183;

export const CL_KERNEL_NUM_ARGS = 0x1191;

export const CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196;
export const CL_KERNEL_ARG_ACCESS_QUALIFIER = 0x1197;
export const CL_KERNEL_ARG_TYPE_NAME = 0x1198;
export const CL_KERNEL_ARG_TYPE_QUALIFIER = 0x1199;
export const CL_KERNEL_ARG_NAME = 0x119a;

export const CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119c;
export const CL_KERNEL_ARG_ADDRESS_CONSTANT = 0x119d;
export const CL_KERNEL_ARG_ADDRESS_PRIVATE = 0x119e;

export const CL_KERNEL_ARG_ACCESS_READ_ONLY = 0x11a0;
export const CL_KERNEL_ARG_ACCESS_NONE = 0x11a3;

export const CL_KERNEL_ARG_TYPE_CONST = 0x1;
export const CL_KERNEL_ARG_TYPE_PIPE = 0x8;
