import { cpp, node3d, product, pyopencl } from '../harness/contestants.mjs';

const here = (file) => new URL(file, import.meta.url);

/** The contestants that have an event loop. */
export const inNode = [product(here('opencl-ts.mjs')), node3d(here('node-3d.mjs'))];

/** Every contestant in calls and transfers. */
export const everyone = [
  ...inNode,
  pyopencl(here('with_pyopencl.py')),
  cpp('floor', here('floor.cpp'), { role: 'floor' }),
];
