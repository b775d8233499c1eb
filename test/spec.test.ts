// The project declares OpenCL's constants and entry points itself. This holds them to the Khronos headers.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { addon } from '../lib/runtime/addon';
import { CHANNEL_ORDERS, CHANNEL_TYPES, IMAGE_TYPES } from '../lib/spec/image';
import type { InfoTable } from '../lib/spec/info';

const root = join(__dirname, '..');
const INCLUDES = ['opencl.h', 'cl_egl.h'].map((name) => `#include <CL/${name}>\n`).join('');
const PRELUDE = `#define CL_TARGET_OPENCL_VERSION 300\n${INCLUDES}`;

/** NVIDIA's driver answers these, and the Khronos registry does not list them. */
const UNREGISTERED = ['attributeAsyncEngineCountNv', 'pciBusIdNv', 'pciSlotIdNv', 'pciDomainIdNv'];

const compiler = (args: string[], input?: string) =>
  execFileSync('c++', args, { input, encoding: 'utf8', cwd: root });
const read = (path: string) => readFileSync(join(root, path), 'utf8');
const squash = (name: string) => name.replaceAll('_', '').toLowerCase();

/** The value of every integer macro in the headers, as the compiler sees it. */
function readHeaders(): Map<string, number> {
  const macros = compiler(['-x', 'c++', '-dM', '-E', '-'], PRELUDE);
  const integer = /^#define (CL_\w+) (?:[-\s()<|~\dxA-Fa-fuUL]|\(cl_\w+\)|CL_(?:TRUE|FALSE))+$/gm;
  const names = [...macros.matchAll(integer)].map(([, name]) => name);
  const prints = names.map((name) => `printf("%lld\\n", (long long)(${name}));`).join('\n');
  const folder = mkdtempSync(join(tmpdir(), 'spec-'));
  try {
    compiler(
      ['-x', 'c++', '-w', '-o', join(folder, 'values'), '-'],
      `${PRELUDE}#include <stdio.h>\nint main() {${prints}}`,
    );
    const values = execFileSync(join(folder, 'values'), { encoding: 'utf8' }).split('\n');
    return new Map(names.map((name, at) => [name, Number(values[at])]));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

let headers: Map<string, number>;
beforeAll(() => void (headers = readHeaders()));

const exported: [string, unknown][] = readdirSync(join(root, 'lib/spec')).flatMap((file) =>
  Object.entries(jest.requireActual(join(root, 'lib/spec', file))),
);
const tables = exported.filter(([, value]) => (value as InfoTable)?.rows) as [string, InfoTable][];

function expectInHeaders(constants: [string, unknown][]) {
  expect(constants.length).toBeGreaterThan(0);
  expect(constants.map(([name, value]) => [name, Number(value)])).toEqual(
    constants.map(([name]) => [name, headers.get(name)]),
  );
}

test('every CL_ constant in lib/spec, alone or in a table, has the value in the headers', () => {
  const nested = exported.flatMap(([, value]) => (typeof value === 'object' ? Object.entries(value) : []));
  expectInHeaders([...exported, ...nested].filter(([name]) => /^CL_[A-Z]/.test(name)));
});

test("so has each of the scripted driver's", () => {
  const source = read('test/scripted/constants.h') + read('test/scripted/script.ts');
  expectInHeaders([...source.matchAll(/\b(CL_\w+) = (-?\w+);/g)].map(([, name, value]) => [name, value]));
});

test.each([
  ['CL_', CHANNEL_ORDERS],
  ['CL_', CHANNEL_TYPES],
  ['CL_MEM_OBJECT_IMAGE', IMAGE_TYPES],
])('so has each name of an image table (%#)', (prefix, table) => {
  const squashed = new Map([...headers].map(([name, value]) => [squash(name), value]));
  const rows = Object.entries(table).map(([name, row]) => [name, [row].flat()[0]] as const);
  expect(rows).toEqual(rows.map(([name]) => [name, squashed.get(squash(prefix + name.replace('-', '')))]));
});

describe.each(tables)('%s', (_, { prefix, rows }) => {
  // Some constants have less than the whole prefix, as CL_DRIVER_VERSION has.
  const starts = prefix.split('_').map((_, at, words) => words.slice(0, at + 1).join(''));
  const namesFor = (value: number) =>
    [...headers].flatMap(([name, each]) => (each === value || each === (value | 0) ? squash(name) : []));

  test("each row's code is that of the constant that its name stands for", () => {
    const wrong = Object.entries(rows).filter(
      ([name, [code]]) =>
        !UNREGISTERED.includes(name) &&
        !starts.some((start) => namesFor(code).includes(squash(start + name))),
    );
    expect(wrong).toEqual([]);
  });

  test('each named bit or value is that of a constant with the name in it', () => {
    const wrong = Object.entries(rows).flatMap(([property, [, format]]) =>
      Object.entries(typeof format === 'string' ? {} : Object.values(format)[0])
        .filter(([name, value]) => !namesFor(value as number).some((each) => each.includes(squash(name))))
        .map(([name]) => `${property}: ${name}`),
    );
    expect(wrong).toEqual([]);
  });
});

test('every platform and device query of the core header has a row', () => {
  const codes = new Set(tables.flatMap(([, { rows }]) => Object.values(rows).map(([code]) => code)));
  const missing = [...headers].filter(
    ([name, code]) =>
      /^CL_(PLATFORM|DEVICE|DRIVER)_(?!.*_KHR$)/.test(name) &&
      code >= 0x900 &&
      code < 0x1080 &&
      !codes.has(code),
  );
  // These two are objects: `Device.platform` and `Device.parentDevice`.
  expect(missing.map(([name]) => name).sort()).toEqual(['CL_DEVICE_PARENT_DEVICE', 'CL_DEVICE_PLATFORM']);
});

test("FunctionName lists the addon's functions", () => {
  expect(read('lib/spec/functions.ts').match(/(?<=')cl\w+(?=')/g)).toEqual([...addon().functions]);
});

test('each function has the slot and the signature that the headers give it', () => {
  expect(compiler(['-std=c++17', '-fsyntax-only', '-Inative', 'test/native/abi.cc'])).toBe('');
});
