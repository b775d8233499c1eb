import { struct } from 'opencl-ts';
import { context, doubles, floats, ints, range } from './fixtures';
// The test has `opencl-ts types` write this module.
import type { Kernels } from './solver.cl.js';

const Cell = struct('Cell', { at: 'int2', weights: ['float', 3] });

export async function fromAFile() {
  const program = await context.buildFile<Kernels>('solver.cl', { precision: 'best', structs: [Cell] });
  const { solve, nothing } = program.kernels;
  const cells = context.createBuffer(Cell, 4);
  const args = { x: floats, cells, first: { at: [0, 0], weights: [1, 2, 3] }, n: [1, 2], tile: 8, any: ints };
  solve.launch(args, range);
  solve.launch([context.createBuffer(program.real, 1), cells, args.first, [1, 2], 8, doubles], range);
  nothing.launch([], range);
  // @ts-expect-error not assignable
  solve.launch({ ...args, x: ints }, range);
  // @ts-expect-error not assignable
  solve.launch({ ...args, cells: floats }, range);
  // @ts-expect-error not assignable
  solve.launch({ ...args, n: 1 }, range);
  // @ts-expect-error Property 'solv' does not exist
  return program.kernels.solv;
}
