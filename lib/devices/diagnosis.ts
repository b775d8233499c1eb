// Explains the state of OpenCL on this machine. A loader hides why a driver did not load, so each is opened here.
import { loadLibrary } from '../runtime/driver';
import { adviceForFailure, adviceToInstall } from './advice';
import type { Discovery } from './discovery';
import { type Registration, registrations } from './registrations';
import { preloadedSimulator, vendorFilter } from './system';

/** One driver that is registered with the loader, or that was found without it. */
export interface DriverReport {
  /** The `.icd` file, registry key or variable that names it; `undefined` for a driver that nothing registers. */
  readonly source: string | undefined;
  /** Its library, as named there. */
  readonly library: string;
  /** Why it cannot be used, in the system's words where it gave any; `undefined` if it can. */
  readonly error?: string;
}

/** What {@link Platform.diagnose} found. */
export interface Diagnosis {
  /** The OpenCL loader, with the system's reason if it does not load. */
  readonly loader: { readonly path: string; readonly error?: string };
  /** The environment variables that tell the loader which drivers to use, as `NAME=value`. */
  readonly filter: string | undefined;
  /** Each driver that was found, working or not. */
  readonly drivers: readonly DriverReport[];
  /** Why each platform or device that failed was left out of the lists. */
  readonly problems: readonly string[];
  /** What to install or change on this system; empty when all is well. */
  readonly advice: readonly string[];
}

export async function diagnose({ loader, found, problems, unregistered }: Discovery): Promise<Diagnosis> {
  // Where the loader or a platform failed, that already explains a driver's absence.
  const listed = loader.error || problems.length > 0 ? undefined : found.map(({ id }) => id);
  const drivers: DriverReport[] = [];
  for (const registration of await registrations()) drivers.push(await tryDriver(registration, listed));
  drivers.push(...unregistered.map((library) => ({ source: undefined, library })));

  const filter = vendorFilter();
  const working = found.filter(({ devices }) => devices.length > 0).map(({ info }) => info.name);
  const advice = (await Promise.all(drivers.map(adviceForFailure))).filter((line) => line !== undefined);
  if (filter && working.length === 0) {
    advice.push(`${filter} tells the loader which drivers to use. Unset it to use all that are installed.`);
  }
  const narrowed = Boolean(filter ?? preloadedSimulator());
  advice.push(...(await adviceToInstall(working, Boolean(loader.error), narrowed)));
  return { loader, filter, drivers, problems: [...problems], advice };
}

async function tryDriver(registration: Registration, listed: bigint[] | undefined): Promise<DriverReport> {
  if (registration.error) return registration;
  return loadLibrary(registration.library, true).then(
    ({ platforms }) =>
      listed && !platforms.some((id) => listed.includes(id))
        ? { ...registration, error: 'it loads, but the loader does not list it' }
        : registration,
    (error: Error) => ({ ...registration, error: error.message }),
  );
}

/** The lines of an error message that say what failed and what to do. */
export function explain({ loader, drivers, problems, advice }: Diagnosis): string[] {
  return [
    ...(loader.error ? [`The OpenCL loader did not load: ${loader.error}`] : []),
    ...drivers
      .filter(({ error }) => error)
      .map((each) => `The driver in ${each.source} failed: ${each.error}`),
    ...problems,
    ...advice,
  ];
}
