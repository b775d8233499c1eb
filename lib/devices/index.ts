export type { NamedVersion, PciLocation, Version } from '../runtime/info-formats';
export type { Architecture, Vendor } from './architecture';
export type { DeviceCriteria } from './criteria';
export { Device, type DeviceInfo, type DeviceType } from './device';
export type { Diagnosis, DriverReport } from './diagnosis';
export type { DeviceFeatures, Feature, Support } from './features';
export type { Partition } from './partition';
export { Platform, type PlatformInfo } from './platform';
export type { Timers } from './timers';
