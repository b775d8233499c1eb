// A process lists its drivers once, so a test of another machine runs in a child process.
import { execFile } from 'node:child_process';
import { join } from 'node:path';

export const ROOT = join(__dirname, '../..');

export function runNode(
  args: string[],
  env = process.env,
): Promise<{ status: unknown; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile(process.execPath, args, { cwd: ROOT, env, timeout: 100_000 }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

/** The value of an expression that can use `await`, `Platform` and `Device`, by way of JSON. */
export async function evaluate(env: NodeJS.ProcessEnv, expression: string) {
  const source = `import { Platform, Device } from 'opencl-ts'; console.log(JSON.stringify(${expression}));`;
  const { status, stdout, stderr } = await runNode(['--input-type=module', '-e', source], env);
  if (status !== 0) throw new Error(`The child ended with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
