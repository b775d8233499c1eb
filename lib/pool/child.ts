// The process that serves one device to a pool. child-link.ts is the other end.
import { Device } from 'opencl-ts';
import { type Call, RELEASE_TIME, type Reply, type Whereabouts } from './child-link';
import type { DeviceFacts } from './matching';
import { factsOf, isRemote, type Link, linkInProcess } from './runner';
import { decode, encode, encodeError } from './wire';

const send = (reply: Reply): unknown => process.send!(reply, () => {});
let link: Link | undefined;

async function open(where: Whereabouts): Promise<DeviceFacts> {
  const devices = await Device.list();
  const device = typeof where === 'number' ? devices[where] : devices.find(isRemote);
  if (!device)
    throw new Error("No device answered. Is pocld running there, and PoCL's remote driver installed here?");
  link = await linkInProcess(device);
  // A command on a lost connection never ends, but the driver does mark the device.
  setInterval(() => {
    if (!isAvailable(device)) send({ id: 0, error: encodeError(new Error('The connection to it was lost')) });
  }, 100);
  return factsOf(device);
}

/** PoCL-Remote says no by refusing the query. */
function isAvailable(device: Device): boolean {
  try {
    return device.info.available;
  } catch {
    return false;
  }
}

/** A server keeps what its client has not released. An orderly exit would wait for the driver, which may have hung. */
function leave(): void {
  const die = (): unknown => process.kill(process.pid, 'SIGKILL');
  setTimeout(die, RELEASE_TIME);
  void Promise.resolve(link?.close(false)).finally(die);
}

async function answer({ id, method, args: plain, listens }: Call): Promise<void> {
  try {
    const args = decode(plain) as unknown[];
    if (listens) Object.assign(args[2]!, { onProgress: (progress: unknown) => send({ id, progress }) });
    const result = await (method === 'open' ? open(args[0] as Whereabouts) : link!.call(method, args));
    send({ id, result: encode(result) });
  } catch (error) {
    send({ id, error: encodeError(error as Error) });
  }
}

process.on('message', (call: Call | 'leave') => (call === 'leave' ? leave() : void answer(call)));
process.on('disconnect', leave);
// A terminal or a service manager signals the whole group. What that means is for the pool's process to decide.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
