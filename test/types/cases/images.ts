import type { DeviceImage, Pipe } from 'opencl-ts';
import { context, floats, range, same, uchars } from './fixtures';

export async function imagesSamplersAndPipes() {
  const { kernels } = await context.build(`
    kernel void blur(read_only image2d_t from, sampler_t sampler, write_only image2d_array_t to) {}
    kernel void send(write_only pipe float out, global float *x) {}`);
  const from = context.createImage({ width: 4, height: 4, channelType: 'unormInt8' });
  const to = context.createImage({ width: 4, height: 4, layers: 2, channelType: 'float' });
  const line = context.createImage({ width: 4, channelType: 'unormInt8', buffer: uchars });
  const sampler = context.createSampler();
  same<typeof from, DeviceImage<'2d', 'unormInt8'>>();
  same<typeof line, DeviceImage<'1d-buffer', 'unormInt8'>>();
  kernels.blur.launch({ from, sampler, to }, range);
  // @ts-expect-error not assignable
  kernels.blur.launch({ from: to, sampler, to }, range);
  // @ts-expect-error not assignable
  kernels.blur.launch({ from: line, sampler, to }, range);
  // @ts-expect-error Sampler
  kernels.blur.launch({ from, sampler: floats, to }, range);
  // @ts-expect-error not assignable
  await from.write(new Float32Array(64));

  const out: Pipe<'float'> = context.createPipe('float', 8);
  kernels.send.launch({ out, x: floats }, range);
  // @ts-expect-error not assignable
  kernels.send.launch({ out: context.createPipe('int', 8), x: floats }, range);
  const pixels: Float32Array = await to.read();
  return pixels;
}
