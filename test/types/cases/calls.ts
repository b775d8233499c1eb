import type { DeviceBuffer, Kernel, Program } from 'opencl-ts';
import { context, doubles, float4s, floats, halves, ints, range, same, uchars, uints } from './fixtures';

export async function namesAndArguments() {
  const program = await context.build(`
    kernel void saxpy(float a, global const float *x, global float *y) { y[0] += a * x[0]; }
    kernel void nothing(void) {}`);
  same<keyof typeof program.kernels, 'saxpy' | 'nothing'>();
  const { saxpy, nothing } = program.kernels;
  saxpy.launch({ a: 2, x: floats, y: floats }, range);
  await saxpy.run([2, float4s, null], range);
  const held = [2, floats, floats];
  saxpy.launch(held, range);
  nothing.launch({}, range);
  nothing.launch([], range);

  // @ts-expect-error Property 'saxby' does not exist
  program.kernels.saxby.launch([], range);
  // @ts-expect-error Property 'y' is missing
  saxpy.launch({ a: 2, x: floats }, range);
  // @ts-expect-error 'z' does not exist
  saxpy.launch({ a: 2, x: floats, y: floats, z: 1 }, range);
  // @ts-expect-error Type 'DeviceBuffer<"int">' is not assignable to type 'PointerTo<"float">
  saxpy.launch({ a: 2, x: ints, y: floats }, range);
  // @ts-expect-error Type 'string' is not assignable to type 'number'
  saxpy.launch({ a: '2', x: floats, y: floats }, range);
  // @ts-expect-error not assignable
  saxpy.launch([2, floats], range);
  // @ts-expect-error not assignable
  saxpy.launch([2, floats, 2], range);
  // @ts-expect-error missing the following properties from type 'DeviceBuffer
  saxpy.launch({ a: 2, x: new Float32Array(3), y: floats }, range);
  // @ts-expect-error not assignable
  nothing.launch({ a: 1 }, range);

  const anyProgram: Program = program;
  const anyKernel: Kernel = saxpy;
  const anyBuffer: DeviceBuffer = floats;
  return [anyProgram, anyKernel, anyBuffer];
}

export async function values() {
  const { k } = (
    await context.build(`kernel void k(float4 v, ulong n, long2 w, half h, local int *scratch,
      global void *any, global half *hs) {}`)
  ).kernels;
  const rest = { n: 1n, w: [1, 2n], h: 0.5, scratch: 64, any: ints, hs: halves };
  const computed: number[] = [1, 2, 3, 4];
  k.launch({ ...rest, v: [1, 2, 3, 4] }, range);
  k.launch({ ...rest, v: computed, n: 1 }, range);
  k.launch({ ...rest, v: new Float32Array(4), any: uchars }, range);
  // @ts-expect-error Type 'number' is not assignable to type 'Vector<number, 4>
  k.launch({ ...rest, v: 1 }, range);
  // @ts-expect-error not assignable
  k.launch({ ...rest, v: [1, 2, 3] }, range);
  // @ts-expect-error not assignable
  k.launch({ ...rest, v: computed, h: 1n }, range);
  // @ts-expect-error not assignable
  k.launch({ ...rest, v: computed, scratch: ints }, range);
  // @ts-expect-error not assignable
  k.launch({ ...rest, v: computed, hs: floats }, range);
}

export async function typedefs() {
  const { k } = (
    await context.build(
      `#define INDEX unsigned int
       typedef float scalar;
       typedef INDEX index;
       kernel void k(global scalar *a, global index *b, global T *c, scalar s) {}`,
      { defines: { T: 'int', N: 4 } },
    )
  ).kernels;
  k.launch([floats, uints, ints, 1], range);
  // @ts-expect-error PointerTo<"float">
  k.launch({ a: doubles, b: uints, c: ints, s: 1 }, range);
  // @ts-expect-error PointerTo<"uint">
  k.launch({ a: floats, b: ints, c: ints, s: 1 }, range);
  // @ts-expect-error PointerTo<"int">
  k.launch({ a: floats, b: uints, c: uints, s: 1 }, range);
}

export async function precision() {
  const source = 'kernel void k(global real *x, real2 pair) {}';
  const single = await context.build(source, { precision: 'single' });
  same<typeof single.real, 'float'>();
  single.kernels.k.launch([floats, [1, 2]], range);
  // @ts-expect-error PointerTo<"float">
  single.kernels.k.launch({ x: doubles, pair: [1, 2] }, range);

  const best = await context.build(source, { precision: 'best' });
  best.kernels.k.launch([context.createBuffer(best.real, 8), [1, 2]], range);
  best.kernels.k.launch([doubles, [1, 2]], range);
  // @ts-expect-error not assignable
  best.kernels.k.launch([ints, [1, 2]], range);
  // @ts-expect-error not assignable
  best.kernels.k.launch([doubles, 1], range);

  const file = await context.buildFile('k.cl', { precision: 'best' });
  context.createBuffer(file.real, 8);
  // @ts-expect-error not assignable
  await context.build(source, { precision: 'quad' });
  // @ts-expect-error not assignable
  await context.build(source, { precision: 'best', fastmath: true });
}

interface Arguments {
  x: DeviceBuffer;
}

export async function loose(text: string, type: string, args: Arguments, defines: Record<string, string>) {
  (await context.build(text)).kernel('any').launch(args, range);
  (await context.build(text)).kernels.any!.launch([1, 'checked when it runs'], range);
  (await context.build(`kernel void k(global ${type} *x) {}`)).kernel('k').launch([ints], range);
  (await context.build('kernel void k(float x) {}', { defines })).kernels.other!.launch([], range);
  (await context.build('kernel void k(float x) {}', { flags: ['-Dx=y'] })).kernels.k!.launch({ y: 1 }, range);

  const mixed = await context.build(`
    #include "more.h"
    kernel void sure(global float *x) {}
    kernel void partly(global Unknown *x, int n) {}`);
  mixed.kernels.fromTheHeader!.launch([1], range);
  mixed.kernels.partly.launch({ x: ints, n: 1 }, range);
  // @ts-expect-error not assignable
  mixed.kernels.partly.launch({ x: 1, n: 1 }, range);
  // @ts-expect-error not assignable
  mixed.kernels.sure.launch([ints], range);
}
