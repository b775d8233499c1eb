// Holds docs/opencl-functions.md to the Khronos headers and to the package's exports.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as api from 'opencl-ts';

const page = readFileSync(join(__dirname, '../../docs/opencl-functions.md'), 'utf8');
const quoted = (cell: string) => cell.match(/(?<=`)[\w.]+(?=`)/g) ?? [];
const rows = [...page.matchAll(/^\| (`cl.*?)\|(.*)\|/gm)].map(({ 1: functions, 2: text, index }) => ({
  functions: quoted(functions),
  text: text.trim(),
  leftOut: index > page.indexOf('## Left out'),
}));

/** Whether a class or one of its bases has this static member, method, getter or field. */
function has(owner, member: string): boolean {
  if (!owner?.prototype) return false;
  if (member in owner || member in owner.prototype) return true;
  return String(owner).includes(`this.${member} =`) || has(Object.getPrototypeOf(owner), member);
}

test('each function of the core and OpenGL headers stands in one row', () => {
  const input = '#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl.h>\n#include <CL/cl_gl.h>\n';
  const declarations = execFileSync('c++', ['-x', 'c++', '-E', '-P', '-'], { input, encoding: 'utf8' });
  // A vendor's extension can stand in the same header.
  const declared = declarations
    .match(/\bcl[A-Z]\w+(?<!INTEL)(?=\s*\()/g)!
    .filter((name) => !/_(t|fn)$/.test(name));
  expect(rows.flatMap(({ functions }) => functions).sort()).toEqual(declared.sort());
});

test('each row gives a place that exists, or a reason', () => {
  const exists = ([owner, member]: string[]) => (member ? has(api[owner], member) : owner in api);
  expect(rows.flatMap(({ text }) => quoted(text)).filter((place) => !exists(place.split('.')))).toEqual([]);
  expect(rows.filter(({ text, leftOut }) => (leftOut ? text : quoted(text)).length === 0)).toEqual([]);
  expect(exists(['Kernel', 'setArg'])).toBe(false);
});
