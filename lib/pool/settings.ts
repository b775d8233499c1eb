// What a configuration holds. configuration.schema.json says the same for files.
import type { DeviceType } from 'opencl-ts';

/** Build options that a configuration lays over those in the program's code. */
export interface BuildSettings {
  /** Macros. A string is source text. */
  readonly defines?: { readonly [name: string]: string | number | boolean };
  /** Further options for the driver's compiler. */
  readonly flags?: readonly string[];
  /** Lets the compiler trade accuracy for speed. */
  readonly fastMath?: boolean;
}

/** How one kernel is built and launched on a device. */
export interface KernelSettings extends BuildSettings {
  /** The size of a work-group. */
  readonly local?: number;
}

/** Names some devices, and says how to use them. All the criteria given must hold, whatever their letter case. */
export interface DeviceEntry extends BuildSettings {
  /** A part of the platform's name. */
  readonly platform?: string;
  /** A part of the device's name. */
  readonly name?: string;
  /** Whether `platform` and `name` are whole names. */
  readonly exact?: boolean;
  /** The kind of processor. */
  readonly type?: DeviceType;
  /** Such as `'0000:3b:00.0'`. The domain may be left out. */
  readonly pciAddress?: string;
  /** As `device.architecture.uuid` or `nvidia-smi -L` gives it. */
  readonly uuid?: string;
  /** A PoCL-Remote device to connect to, as `'host:port/number'`. */
  readonly remote?: string;
  /** Takes only the first so many devices that match. */
  readonly count?: number;
  /** Takes only this one of the devices that match, counting from 0. */
  readonly index?: number;
  /** `false` keeps these devices out of the pool. */
  readonly enabled?: boolean;
  /** Settings by the name of the kernel. */
  readonly kernels?: { readonly [kernel: string]: KernelSettings };
}

/** Which devices a pool uses, and how. */
export interface Configuration {
  /** Where editors find the JSON Schema. */
  readonly $schema?: string;
  /** The version of the format. */
  readonly version: 1;
  /** What `real` is in a program that does not fix its own precision. */
  readonly precision?: 'single' | 'double' | 'best';
  /** A device belongs to the first entry that takes it. Left out, every device is used. */
  readonly devices?: readonly DeviceEntry[];
}
