// Plain loops over typed arrays, into arrays that exist already.
import { microsSince, sample, serve } from '../harness/worker.mjs';
import { checks } from './checks.mjs';
import { FUNCTIONS } from './functions.mjs';

const loops = {
  map(result, a, b, c) {
    for (let i = 0; i < a.length; i++) result[i] = a[i] * b[i] + c[i] * 2;
    return result;
  },
  sum(_, x) {
    let total = 0;
    for (let i = 0; i < x.length; i++) total += x[i];
    return total;
  },
  scan(result, x) {
    for (let i = 0, total = 0; i < x.length; i++) result[i] = total = (total + x[i]) | 0;
    return result;
  },
  filter(result, x) {
    let kept = 0;
    for (let i = 0; i < x.length; i++) if (x[i] > 50) result[kept++] = x[i];
    return result.subarray(0, kept);
  },
  sort: (keys) => keys.sort(),
};

function generate({ length, type }, top) {
  const array = new { float: Float32Array, uint: Uint32Array }[type](length);
  const period = Math.min(length, 2 ** 22);
  for (let i = 0; i < period; i++) array[i] = Math.random() * Math.min(top, 2 ** 32);
  for (let done = period; done < length; done *= 2) array.copyWithin(done, 0, done);
  return array;
}

async function measure(job) {
  const { inputs: count, top } = FUNCTIONS[job.work];
  const inputs = Array.from({ length: count }, () => generate(job, top));
  const output = inputs[0].slice();
  let result;
  const samples = await sample(job, () => {
    if (job.work === 'sort') output.set(inputs[0]);
    const start = performance.now();
    result = loops[job.work](output, ...inputs);
    return microsSince(start);
  });
  checks[job.work](result, inputs, job.type);
  return samples;
}

await serve(Object.fromEntries(Object.keys(loops).map((work) => [work, measure])));
