import { product } from '../harness/contestants.mjs';
import { atMost } from '../harness/targets.mjs';

export const contestants = [product(new URL('../pool/tune.mjs', import.meta.url))];

// A CPU driver compiles again for each local size, so it gets a smaller space.
const SPACES = {
  gpu: { side: 1024, rows: [1, 2, 4, 8], unroll: [1, 4, 16], sides: [1, 2, 4, 8, 16, 32, 64], budget: 2000 },
  cpu: { side: 256, rows: [1, 4, 8], unroll: [1, 4], sides: [1, 16], budget: 5000 },
  quick: { side: 64, rows: [1, 4], unroll: [1], sides: [4], budget: 5000 },
};

export function rows({ kind, quick }) {
  return [
    {
      name: 'Tuned matrix product: time over the best of an exhaustive search',
      job: { work: 'matrixProduct', ...SPACES[quick ? 'quick' : kind] },
      unit: '%',
      target: atMost(5, '5%'),
      headline: true,
    },
  ];
}
