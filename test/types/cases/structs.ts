import { type HostArray, type StoredValue, struct } from 'opencl-ts';
import { context, floats, range, same } from './fixtures';

const Tag = struct('Tag', { id: 'ulong' });
const Particle = struct('Particle', { position: 'float3', mass: 'float', tags: [Tag, 2] });

same<
  StoredValue<typeof Particle>,
  { position: [number, number, number]; mass: number; tags: { id: bigint }[] }
>();

export async function launches() {
  const { step } = (
    await context.build('kernel void step(global Particle *all, struct Particle one, global Tag *tags) {}', {
      structs: [Particle],
    })
  ).kernels;
  const all = context.createBuffer(Particle, 10);
  const tags = context.createBuffer(Tag.array(3));
  const one = { position: [1, 2, 3], mass: 1, tags: [{ id: 1 }, { id: 2n }] };
  step.launch({ all, one, tags }, range);
  step.launch([all, (await all.read()).get(0), tags], range);
  // @ts-expect-error not assignable
  step.launch({ all: floats, one, tags }, range);
  // @ts-expect-error not assignable
  step.launch({ all: tags, one, tags }, range);
  // @ts-expect-error Property 'mass' is missing
  step.launch({ all, one: { position: [1, 2, 3], tags: [] }, tags }, range);
  // @ts-expect-error not assignable
  await all.write(Tag.array(1));
}

export function arrays(): HostArray {
  const array = Particle.array(4);
  array.field('tags', 1, 'id').get(0) satisfies bigint;
  array.field('position', 0).set(0, 1.5);
  array.field('position').set(0, [1, 2, 3]);
  // @ts-expect-error not assignable
  array.field('weight');
  // @ts-expect-error not assignable
  array.field('mass').set(0, 1n);
  // @ts-expect-error not assignable
  struct('Bad', { x: 'flaot' });
  return array;
}
