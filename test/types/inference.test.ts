// One run of the type checker serves every test here.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Context } from 'opencl-ts';
import { folderOf } from '../program/folder';
import { check, expectAgreement, type Inferred } from './checker';
import { longSource, SAMPLES } from './samples';

const CASES = readdirSync(join(__dirname, 'cases')).map((name) => `cases/${name}`);
const textOf = (name: string) => readFileSync(join(__dirname, name), 'utf8');
const EXPECTATION = /\/\/ @ts-expect-error (.*)/;

const launching = (
  source: string,
  kernel: string,
) => `import { context, floats, range } from './cases/fixtures';
  void context.build(${JSON.stringify(source)}).then(({ kernels }) =>
    kernels.${kernel}.launch({ from: floats, to: floats, count: 1 }, range));`;

const folder = folderOf({
  'solver.cl': `#include "more.h"
    typedef real scalar;
    kernel void solve(global scalar *x, global Cell *cells, Cell first, T n, local int *tile, global void *any) {}`,
  'lib/more.h': 'kernel void nothing(void) {}',
  'options.mjs': `import { struct } from ${JSON.stringify(join(__dirname, '../../dist/index.mjs'))};
    export default { structs: [struct('Cell', { at: 'int2', weights: ['float', 3] })] };`,
});
const flags = ['-DT=uint2', '-I', 'lib', '--precision', 'best', '--options', 'options.mjs'];
const command = (...args: string[]) =>
  spawnSync(process.execPath, [join(__dirname, '../../dist/cli/index.js'), 'types', ...args], {
    cwd: folder.path(),
    env: process.env,
    encoding: 'utf8',
  });

let checked: ReturnType<typeof check>;
let context: Context;
beforeAll(async () => {
  expect(command(...flags, 'solver.cl')).toMatchObject({ status: 0, stdout: 'Wrote solver.cl.d.ts\n' });
  const files = {
    // With the directives off, each error and its wording can be seen.
    ...Object.fromEntries(CASES.map((name) => [name, textOf(name).replaceAll('@ts-expect-error', '')])),
    'cases/solver.cl.d.ts': readFileSync(folder.path('solver.cl.d.ts'), 'utf8'),
    'long.ts': launching(longSource(500), 'step49'),
    'crowded.ts': launching(`${'/**/'.repeat(2000)} kernel void k(int other) {}`, 'k!'),
    'endless.ts': launching(`kernel void k(int other) {}${'\n'.repeat(20_000)}`, 'k!'),
  };
  checked = check(files, Object.values(SAMPLES));
  context = await Context.create();
});
afterAll(() => {
  context?.dispose();
  folder[Symbol.dispose]();
});

test.each(CASES)('%s: right calls compile, and wrong ones say why they do not', (name) => {
  const expected = textOf(name)
    .split('\n')
    .flatMap((text, at) =>
      EXPECTATION.test(text)
        ? { line: at + 2, message: expect.stringContaining(EXPECTATION.exec(text)[1]) }
        : [],
    );
  expect(checked.errors(name)).toEqual(expected);
});

function summary({ kernels, open }: Inferred) {
  const marks = { value: ':', pointer: '*', local: '[]', '?': '?' };
  const list = (parameters) =>
    `(${parameters.map(([name, kind, type]) => name + marks[kind] + type).join(' ')})`;
  const found = Object.entries(kernels).map(
    ([name, parameters]) => name + (parameters === '?' ? '?' : list(parameters)),
  );
  return [...found.sort(), ...(open ? ['...'] : [])];
}

test.each(Object.keys(SAMPLES))('%s: what is inferred is what the driver says', async (name) => {
  const { source, defines, expected } = SAMPLES[name];
  const inferred = checked.inferred(Object.keys(SAMPLES).indexOf(name));
  expect(summary(inferred)).toEqual(expected);
  expectAgreement(inferred, await context.build(source, { defines }));
});

test('500 lines take a small part of what the checker allows, and a source too long to read is loose', () => {
  const before = checked.instantiations();
  expect(checked.errors('long.ts')).toEqual([]);
  expect(checked.instantiations() - before).toBeLessThan(500_000);
  expect([checked.errors('endless.ts'), checked.errors('crowded.ts')]).toEqual([[], []]);
});

test('opencl-ts types writes valid declarations, checks them, and spares a file that is not its own', () => {
  expect(checked.errors('cases/solver.cl.d.ts')).toEqual([]);
  expect(command(...flags, '--check', 'solver.cl').status).toBe(0);
  folder.write('own.cl', 'kernel void k(void) {}');
  folder.write('own.cl.d.ts', 'mine');
  expect(command('--check', 'own.cl')).toMatchObject({ status: 1, stderr: 'own.cl.d.ts is out of date\n' });
  expect(command('own.cl')).toMatchObject({ status: 1, stderr: expect.stringContaining('not written by') });
  expect(readFileSync(folder.path('own.cl.d.ts'), 'utf8')).toBe('mine');
  expect(command().status).toBe(2);
});
