// @node-3d/opencl, opened on the device under test.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { findNode3d } from './contestants.mjs';
import { isChosen } from './worker.mjs';

const entry = findNode3d();
export const cl = entry.endsWith('.node')
  ? createRequire(import.meta.url)(entry)
  : await import(pathToFileURL(entry));

function devicesOf(platform) {
  try {
    return cl.getDeviceIDs(platform, cl.DEVICE_TYPE_ALL);
  } catch {
    return []; // It throws for a platform with no device.
  }
}

const device = cl
  .getPlatformIDs()
  .flatMap(devicesOf)
  .find((each) =>
    isChosen(cl.getDeviceInfo(each, cl.DEVICE_NAME), cl.getDeviceInfo(each, cl.DRIVER_VERSION)),
  );
export const context = cl.createContext(null, [device]);
export const queue = cl.createCommandQueue(context, device);

/** Resolves when `event` has finished, and releases it. */
export function completion(event) {
  return new Promise((resolve) => {
    cl.setEventCallback(event, cl.COMPLETE, () => {
      cl.releaseEvent(event);
      resolve();
    });
    cl.flush(queue);
  });
}
