// Device constants, and the names that bit fields and enumerations are given.

export const CL_DEVICE_TYPE_ALL = 0xffffffff;

export const DEVICE_TYPES = { default: 1, cpu: 2, gpu: 4, accelerator: 8, custom: 16 } as const;

export const FP_CONFIG = {
  denorm: 1,
  infNan: 2,
  roundToNearest: 4,
  roundToZero: 8,
  roundToInf: 16,
  fma: 32,
  softFloat: 64,
  correctlyRoundedDivideSqrt: 128,
} as const;

export const QUEUE_PROPERTIES = { outOfOrderExecMode: 1, profiling: 2 } as const;

export const SVM_CAPABILITIES = {
  coarseGrainBuffer: 1,
  fineGrainBuffer: 2,
  fineGrainSystem: 4,
  atomics: 8,
} as const;

export const ATOMIC_CAPABILITIES = {
  orderRelaxed: 1,
  orderAcqRel: 2,
  orderSeqCst: 4,
  scopeWorkItem: 8,
  scopeWorkGroup: 16,
  scopeDevice: 32,
  scopeAllDevices: 64,
} as const;

export const PARTITIONS = { equally: 0x1086, byCounts: 0x1087, byAffinityDomain: 0x1088 } as const;

export const AFFINITY_DOMAINS = {
  numa: 1,
  l4Cache: 2,
  l3Cache: 4,
  l2Cache: 8,
  l1Cache: 16,
  nextPartitionable: 32,
} as const;

export const USM_CAPABILITIES = {
  access: 1,
  atomicAccess: 2,
  concurrentAccess: 4,
  concurrentAtomicAccess: 8,
} as const;

export const ARM_SCHEDULING = {
  kernelBatching: 1,
  workgroupBatchSize: 2,
  workgroupBatchSizeModifier: 4,
  deferredFlush: 8,
  registerAllocation: 16,
  warpThrottling: 32,
  computeUnitBatchQueueSize: 64,
} as const;
