// The checks that all of the sharing calls start with.
import { Context } from '../context';
import { Device } from '../devices';
import { outOfRange, wrongType } from '../errors/misuse';
import { OpenCLError } from '../errors/opencl-error';
import type { Argument } from '../runtime/call';
import type { Driver } from '../runtime/driver';
import type { FunctionName } from '../spec/functions';

/** The address of another library's object. Nothing can check what it points to: a wrong one can crash the process. */
export type NativePointer = bigint | number;

export function checkPointer(subject: string, pointer: unknown): bigint {
  if (typeof pointer !== 'bigint' && !Number.isSafeInteger(pointer))
    throw wrongType(subject, 'an address, as a bigint or a safe integer', pointer);
  const address = BigInt(pointer as NativePointer);
  if (address > 0n && address < 2n ** 64n) return address;
  throw outOfRange(subject, 'a 64-bit address other than null', pointer);
}

export function checkContext(caller: string, context: unknown): void {
  if (!(context instanceof Context)) throw wrongType(`The first argument of ${caller}`, 'a Context', context);
  context.checkAlive();
}

/** The devices in a caller's option, or else those of the machine. */
export async function candidates(devices: unknown): Promise<readonly Device[]> {
  if (devices === undefined) return Device.list();
  if (!Array.isArray(devices) || devices.length === 0 || !devices.every((each) => each instanceof Device))
    throw wrongType("The option 'devices'", 'a list of one or more Devices', devices);
  for (const device of devices) device.checkAlive();
  return [...devices];
}

/** The answer to a query that gives pointers. */
export function pointersOf(driver: Driver, name: FunctionName, object: Argument, code: number): bigint[] {
  const answer = driver.query(name, [object, code]);
  if (typeof answer === 'number') throw new OpenCLError(answer, 'The driver does not know this handle');
  return [...new BigUint64Array(answer.buffer)];
}
