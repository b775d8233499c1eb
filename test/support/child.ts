import { execFile } from 'node:child_process';
import { resolve } from 'node:path';

/** Runs the body of an async function in a new process, with the built package's exports as `cl`. */
export function runChild(body: string, { env = {}, flags = [] as string[], timeout = 100_000 } = {}) {
  const script = `const cl = require('opencl-ts'); (async () => { ${body} })();`;
  const options = { cwd: resolve(__dirname, '../..'), env: { ...process.env, ...env }, timeout };
  return new Promise<{ code: number | string; stdout: string; stderr: string }>((done) => {
    execFile(process.execPath, [...flags, '-e', script], options, (error, stdout, stderr) => {
      done({ code: error?.signal ?? error?.code ?? 0, stdout: stdout.trim(), stderr });
    });
  });
}
