import { spawnSync } from 'node:child_process';

/** Runs a command in view of the user, and throws if it fails. */
export function run(program, ...args) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = program === 'npm' && process.platform === 'win32';
  const { status, signal, error } = spawnSync(program, args, { stdio: 'inherit', shell });
  if (status !== 0) {
    throw new Error(
      `'${[program, ...args].join(' ')}' failed: ${error?.message ?? signal ?? `status ${status}`}`,
    );
  }
}

/** Runs a command silently, and tells whether it succeeded. */
export const succeeds = (program, ...args) => spawnSync(program, args, { stdio: 'ignore' }).status === 0;
