import { node3d, product, pyopencl } from '../harness/contestants.mjs';
import { level } from '../harness/targets.mjs';

const here = (file) => new URL(`../regions/${file}`, import.meta.url);

export const contestants = [
  product(here('opencl-ts.mjs')),
  node3d(here('node-3d.mjs')),
  pyopencl(here('with_pyopencl.py')),
];

const wording = { image: 'an image', rectangle: 'a rectangle', mapping: 'through a mapping' };
// In elements of four bytes: RGBA pixels, or `uint`.
const shapes = [
  [64, 64],
  [512, 512],
  [1920, 1080],
  [4096, 4096],
];
const column = [16, 65_536];

function row(way, direction, [width, height]) {
  const bytes = width * height * 4;
  const count = Math.min(50, Math.ceil(2 ** 20 / bytes));
  // The first shape also warms up the JavaScript compiler.
  const warmMs = width === shapes[0][0] ? 150 : 20;
  return {
    name: `${direction === 'write' ? 'Write' : 'Read'} ${wording[way]}, ${width} x ${height}`,
    job: { work: 'region', way, direction, width, height, bytes, count, warmMs, measureMs: 60 },
    target: level(),
  };
}

export function rows({ quick }) {
  const usual = quick ? shapes.slice(0, 2) : shapes;
  return Object.keys(wording).flatMap((way) =>
    [...usual, ...(way === 'rectangle' ? [column] : [])].flatMap((shape) => [
      row(way, 'write', shape),
      row(way, 'read', shape),
    ]),
  );
}
