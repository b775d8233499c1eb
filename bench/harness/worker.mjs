// The contestant's side of the protocol in run.mjs, for Node scripts.

const [name, driver, ...jobs] = process.argv.slice(2);

/** Whether a device with this name and driver version is the one under test. */
export const isChosen = (deviceName, driverVersion) =>
  deviceName.trim() === name.trim() && driverVersion.trim() === driver.trim();

/** The device under test, from a list of opencl-ts devices. */
export const chosenDevice = (devices) => devices.find(({ info }) => isChosen(info.name, info.driverVersion));

/** Calls `once` to warm up and then to measure, for as long as the job asks. Gives what it measured. */
export async function sample({ warmMs, measureMs, minSamples }, once) {
  async function repeat(ms, atLeast) {
    const samples = [];
    const end = performance.now() + ms;
    while (samples.length < atLeast || performance.now() < end) samples.push(await once());
    return samples;
  }
  await repeat(warmMs, 1);
  return repeat(measureMs, minSamples);
}

/** Microseconds for each of the `count` operations that have run since `start`. */
export const microsSince = (start, count = 1) => ((performance.now() - start) * 1000) / count;

/** Samples the microseconds that `operation` takes, awaited `count` times in a row for each sample. */
export function time(job, operation, count = 1) {
  return sample(job, async () => {
    const start = performance.now();
    for (let i = 0; i < count; i++) await operation();
    return microsSince(start, count);
  });
}

/** Throws unless two typed arrays hold the same bytes. */
export function expectSame(actual, expected) {
  const bytes = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
  if (bytes(actual).equals(bytes(expected))) return;
  const at = expected.findIndex((value, index) => !Object.is(value, actual[index]));
  throw new Error(`wrong result at ${at}: expected ${expected[at]}, got ${actual[at]}`);
}

/** Answers each job with `works[job.work](job, state)`, which checks its result and gives its samples. */
export async function serve(works, state) {
  for (const job of jobs.map((text) => JSON.parse(text))) {
    try {
      console.log(JSON.stringify({ samples: await works[job.work]?.(job, state) }));
    } catch (error) {
      console.log(JSON.stringify({ error: String(error.stack ?? error) }));
    }
  }
}
