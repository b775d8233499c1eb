// Checks the shape of a launch against the kernel and the device, and writes it into the launch record.
import type { Device } from '../devices';
import { checkInteger, outOfRange, wrongType } from '../errors/misuse';
import type { Handle } from '../runtime/call';
import type { Driver } from '../runtime/driver';
import { Launch, type Record } from '../runtime/record';
import {
  CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
  CL_KERNEL_LOCAL_MEM_SIZE,
  CL_KERNEL_WORK_GROUP_SIZE,
} from '../spec/kernel';

/** A size or position in one, two or three dimensions. */
export type Extent = number | readonly number[];

/** The work-items of a launch. */
export interface Range {
  /** How many work-items run. With none, the launch does nothing. */
  readonly global: Extent;
  /** The size of a work-group, which must divide `global`. By default the kernel's required size, or the driver's choice. */
  readonly local?: Extent;
  /** Added to each `get_global_id`. */
  readonly offset?: Extent;
}

/** What one kernel may ask of one device. */
export class LaunchLimits {
  /** Local memory left for arguments. */
  readonly localBytes: number;
  private readonly groupSize: number;
  private readonly required: number[] | undefined;
  private readonly itemSizes: readonly number[];
  private readonly lastId: number;

  /** Make this before the kernel's first launch, since a driver counts local arguments once they are set. */
  constructor(
    driver: Driver,
    kernel: Handle,
    readonly device: Device,
    private readonly name: string,
  ) {
    const ask = (code: number): number[] => {
      const answer = driver.query('clGetKernelWorkGroupInfo', [kernel, device.id, code]);
      return typeof answer === 'number' ? [] : Array.from(new BigUint64Array(answer.buffer), Number);
    };
    const { info } = device;
    // NVIDIA answers 256 for every kernel, yet runs larger groups whenever it has the registers.
    const own = device.architecture.vendor === 'nvidia' ? undefined : ask(CL_KERNEL_WORK_GROUP_SIZE)[0];
    const required = ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    this.groupSize = own || info.maxWorkGroupSize;
    this.required = required[0] ? required : undefined;
    this.itemSizes = info.maxWorkItemSizes;
    this.localBytes = info.localMemSize - (ask(CL_KERNEL_LOCAL_MEM_SIZE)[0] ?? 0);
    this.lastId = Math.min(2 ** info.addressBits - 1, Number.MAX_SAFE_INTEGER);
  }

  /** Writes the range into the launch whose body starts at word `body`. Returns the number of work-items. */
  encode(record: Record, body: number, { global, local, offset }: Range): number {
    const dimensions = typeof global === 'number' ? 1 : this.dimensionsOf('global', global);
    if (local !== undefined) this.match('local', local, dimensions);
    if (offset !== undefined) this.match('offset', offset, dimensions);
    const { required, lastId } = this;
    let items = 1;
    let group = 1;
    // Unused dimensions count only where the kernel requires a size in them.
    for (let axis = 0; axis < (required ? 3 : dimensions); axis++) {
      const used = axis < dimensions;
      const size = used ? this.along('global', global, axis, 0, lastId) : 1;
      const start = used && offset !== undefined ? this.along('offset', offset, axis, 0, lastId - size) : 0;
      let width = required ? required[axis]! : 0;
      if (local !== undefined) width = used ? this.along('local', local, axis, 1, this.itemSizes[axis]!) : 1;
      if (required && width !== required[axis]) {
        throw outOfRange(this.subject('local'), `[${required.join(', ')}], as the kernel requires`, local);
      }
      if (width !== 0 && size % width !== 0) {
        throw outOfRange(
          this.subject('global'),
          `a multiple of the local size ${width} in dimension ${axis}`,
          global,
        );
      }
      record.setWord(body + Launch.Global + axis, size);
      record.setWord(body + Launch.Offset + axis, start);
      record.setWord(body + Launch.Local + axis, width);
      items *= size;
      group *= width;
    }
    if (group > this.groupSize && !required) {
      throw outOfRange(this.subject('local'), `at most ${this.groupSize} work-items on this device`, local);
    }
    if (items > lastId) throw outOfRange(this.subject('global'), `at most ${lastId} work-items`, global);
    record.setWord(body + Launch.Dimensions, dimensions);
    return items;
  }

  private dimensionsOf(option: string, extent: unknown): number {
    if (typeof extent === 'number') return 1;
    if (!Array.isArray(extent))
      throw wrongType(this.subject(option), 'a number or an array of numbers', extent);
    if (extent.length < 1 || extent.length > 3)
      throw outOfRange(this.subject(option), 'of 1 to 3 dimensions', extent);
    return extent.length;
  }

  private match(option: string, extent: unknown, dimensions: number): void {
    if (this.dimensionsOf(option, extent) === dimensions) return;
    throw outOfRange(this.subject(option), `of ${dimensions} dimension(s), as 'global' is`, extent);
  }

  private along(option: string, extent: Extent, axis: number, min: number, max: number): number {
    const value = typeof extent === 'number' ? extent : extent[axis]!;
    return Number.isInteger(value) && value >= min && value <= max
      ? value
      : checkInteger(this.subject(option), value, min, max);
  }

  private subject(option: string): string {
    return `The option '${option}' of kernel '${this.name}'`;
  }
}
