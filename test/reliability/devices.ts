// Scripted devices for each way in which a transfer travels. Their memory is small, so that a context opens quickly.
export const ACROSS_A_BUS = { platforms: [{ devices: [{ maxMemAllocSize: 2 ** 20 }] }] };
export const SHARED_MEMORY = { platforms: [{ devices: [{ hostUnifiedMemory: true }] }] };
