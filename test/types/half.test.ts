import { fromHalf, toHalf } from 'opencl-ts';
import { useContext } from '../support/context';

const shared = useContext(`
  kernel void narrow(global const float *from, global half *to) { vstore_half_rte(from[get_global_id(0)], get_global_id(0), to); }
  kernel void widen(global const half *from, global float *to) { to[get_global_id(0)] = vload_half(get_global_id(0), from); }
  #ifdef cl_khr_fp16
  #pragma OPENCL EXTENSION cl_khr_fp16 : enable
  kernel void pass(half one, half2 two, global half *to) { to[0] = one; to[1] = two.y; }
  #endif`);

const FINITE = Uint16Array.from({ length: 0x7c00 }, (_, bits) => bits);
const exact = (bits: number) =>
  bits < 1024 ? bits * 2 ** -24 : (1 + (bits % 1024) / 1024) * 2 ** ((bits >> 10) - 15);

test('every half converts exactly, and every midpoint rounds to even', () => {
  const values = Array.from(FINITE, exact);
  const midpoints = values.map((value, bits) => (value + exact(bits + 1)) / 2);
  const wrong = (given: number[], expected: (bits: number) => number) =>
    [...toHalf(given)].findIndex((found, bits) => found !== expected(bits));
  expect(fromHalf(FINITE).findIndex((value, bits) => value !== values[bits])).toBe(-1);
  expect(
    wrong(
      values.map((value) => -value),
      (bits) => bits | 0x8000,
    ),
  ).toBe(-1);
  expect(wrong(midpoints, (bits) => bits + (bits & 1))).toBe(-1);
  // Rounding through a float would turn these into ties.
  expect(
    wrong(
      midpoints.map((value) => value * (1 + 2 ** -50)),
      (bits) => bits + 1,
    ),
  ).toBe(-1);
  expect(
    wrong(
      midpoints.map((value) => value * (1 - 2 ** -50)),
      (bits) => bits,
    ),
  ).toBe(-1);
  expect([...fromHalf(toHalf([NaN, Infinity, -1e9, 1e-30]))]).toEqual([NaN, Infinity, -Infinity, 0]);
});

test('the device rounds and widens as the host does', async () => {
  const { context, kernels } = shared;
  const values = Float32Array.from({ length: 512 }, (_, i) => (-1.06) ** (i - 300));
  using floats = context.createBuffer(values);
  using halves = context.createBuffer('half', values.length);
  kernels.narrow.launch([floats, halves], { global: values.length });
  kernels.widen.launch([halves, floats], { global: values.length });
  expect([...(await halves.read())]).toEqual([...toHalf(values)]);
  expect([...(await floats.read())]).toEqual([...fromHalf(toHalf(values))]);
  await expect(halves.write(values)).rejects.toThrow(/Uint16Array from toHalf/);
});

test('half arguments arrive rounded, on a device with cl_khr_fp16', async () => {
  const { context, kernels } = shared;
  if (!('pass' in kernels)) return expect(context.device.features.fp16).toBe('absent');
  using to = context.createBuffer('half', 2);
  kernels.pass.launch([0.1, [1, 2049], to], { global: 1 });
  expect([...(await to.read())]).toEqual([0x2e66, 0x6800]);
});

test('what is not a number, or not the bits of a half, is refused', () => {
  expect(() => toHalf(1)).toThrow(/an array of numbers/);
  expect(() => toHalf([1, '2'])).toThrow(/Element 1/);
  expect(() => fromHalf([0.5])).toThrow(/16 bits/);
});
