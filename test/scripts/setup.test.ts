import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';

let folder: string;
beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'opencl-ts setup '))));
afterEach(() => rmSync(folder, { recursive: true }));

function write(path, text = '') {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text, { mode: 0o755 });
}

/** Evaluates `code` beside a module of scripts/setup, with only the programs in the folder's bin/ on the PATH. */
function evaluate(module, code, uid = 0) {
  const url = pathToFileURL(join(__dirname, `../../scripts/setup/${module}.mjs`));
  const script = `import * as setup from ${JSON.stringify(url)}; process.getuid = () => ${uid};
    try { console.log(${code} ?? '') } catch (error) { console.log('Error: ' + error.message) }`;
  const options = { cwd: folder, env: { PATH: join(folder, 'bin') }, encoding: 'utf8' } as const;
  return spawnSync(process.execPath, ['--input-type=module', '-e', script], options).stdout.trim();
}

(process.platform === 'win32' ? describe.skip : describe)('system packages', () => {
  const program = (name, body = '') => write(`bin/${name}`, `#!/bin/sh\n${body}\n`);
  const manager = (name) => program(name, `[ "$1" = --version ] || echo "$*" >> calls`);
  const calls = () => (existsSync(join(folder, 'calls')) ? readFileSync(join(folder, 'calls'), 'utf8') : '');
  const ensure = (uid) => evaluate('system', `setup.ensureTools(['clinfo', 'cmake'], 'Testing')`, uid);

  test('root installs only what is missing, and says so', () => {
    manager('dnf');
    program('cmake');
    expect(ensure(0)).toBe('Testing needs clinfo. Installing with: dnf install -y clinfo');
    expect(calls()).toBe('install -y clinfo\n');
  });

  test('a user with sudo installs through it', () => {
    manager('dnf');
    program('sudo', '[ "$1" = -n ] || "$@"');
    expect(ensure(1000)).toContain('sudo dnf install -y clinfo cmake');
    expect(calls()).toBe('install -y clinfo cmake\n');
  });

  test('a user without it gets the one command, and nothing runs', () => {
    manager('apt-get');
    program('sudo', 'exit 1');
    expect(evaluate('system', `setup.install(['pocl'], 'Running')`, 1000)).toMatch(
      /^Error: Running needs the driver PoCL.*\n\n {2}sudo apt-get update -qq && sudo apt-get install .* pocl-opencl-icd/,
    );
    expect(calls()).toBe('');
  });

  test('with no known package manager the message names what is missing', () => {
    expect(ensure(0)).toBe('Error: Testing needs clinfo and CMake. Install that, then try again.');
  });
});

test('an output is stale when it is missing, or a source has changed or gone', () => {
  const stale = () => evaluate('stale', `setup.isStale(['out'], ['src'])`);
  const date = (seconds, ...paths) =>
    paths.forEach((path) => utimesSync(join(folder, path), seconds, seconds));
  write('src/deep/file');
  expect(stale()).toBe('true');
  write('out');
  date(1, 'src', 'src/deep', 'src/deep/file');
  date(2, 'out');
  expect(stale()).toBe('false');
  date(3, 'src/deep/file');
  expect(stale()).toBe('true');
  rmSync(join(folder, 'src/deep/file'));
  expect(stale()).toBe('true');
});

test('dependencies are stale until each required package has its locked version', () => {
  const stale = () => evaluate('stale', 'setup.dependenciesAreStale()');
  const lock = (file, packages) => write(file, JSON.stringify({ packages }));
  lock('package-lock.json', {
    '': { version: '1' },
    a: { version: '2' },
    b: { version: '1', optional: true },
  });
  expect(stale()).toBe('true');
  lock('node_modules/.package-lock.json', { a: { version: '1' } });
  expect(stale()).toBe('true');
  lock('node_modules/.package-lock.json', { a: { version: '2' } });
  expect(stale()).toBe('false');
});
