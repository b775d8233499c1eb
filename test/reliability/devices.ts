// Scripted devices for each way in which a transfer travels. Their memory is small, so that a context opens quickly.
export const ACROSS_A_BUS = { platforms: [{ devices: [{ maxMemAllocSize: 2 ** 20 }] }] };
export const SHARED_MEMORY = { platforms: [{ devices: [{ hostUnifiedMemory: true }] }] };

/** A driver whose device has every optional feature. */
export const fullyFeatured = (hostUnifiedMemory: boolean) => ({
  platforms: [
    {
      hostTimerResolution: 1,
      devices: [
        {
          hostUnifiedMemory,
          maxMemAllocSize: 2 ** 19,
          svmCapabilities: ['coarseGrainBuffer', 'fineGrainBuffer'],
          pipeSupport: true,
          maxPipeArgs: 4,
          pipeMaxPacketSize: 64,
          ilVersion: ['SPIR-V_1.0'],
          builtInKernels: ['work'],
          maxNumSubGroups: 8,
          maxOnDeviceQueues: 4,
          queueOnDeviceMaxSize: 65_536,
          partitionProperties: ['equally'],
          partitionMaxSubDevices: 8,
        },
      ],
    },
  ],
  kernels: {
    work: 'global int *x, uint n',
    paint: 'read_only image2d_t image, sampler_t sampler, local int *scratch',
    scale: 'global int *x, global float *y, int amount',
  },
  gl: {
    1: { type: 'buffer', bytes: 12 },
    2: { type: 'texture', width: 3, height: 2 },
    3: { type: 'renderbuffer', width: 1, height: 1 },
  } as const,
});

/** Has the kernels `work` and `paint`. The scripted driver looks only for their names. */
export const SCRIPTED_SOURCE = 'kernel void work() {} kernel void paint() {}';
export const EGL = { api: 'egl', context: 0x1000n, display: 0x2000n } as const;
