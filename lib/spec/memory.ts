export const CL_MEM_READ_WRITE = 1 << 0;
export const CL_MEM_ALLOC_HOST_PTR = 1 << 4;
export const CL_MAP_READ = 1 << 0;
export const CL_MAP_WRITE = 1 << 1;
export const CL_MAP_WRITE_INVALIDATE_REGION = 1 << 2;
