// CLBlast compiles its kernels at first use, which takes too long for the main suite.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

test('CLBlast multiplies matrices between two of our kernels, as JavaScript does', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [
    join(__dirname, '../../examples/clblast.mjs'),
  ]);
  expect(stdout).toMatch(/^CLBlast multiplied .* JavaScript agrees/);
});
