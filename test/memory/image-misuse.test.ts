import { Context } from 'opencl-ts';

let context: Context;
beforeAll(async () => void (context = await Context.create()));
afterAll(() => context?.[Symbol.asyncDispose]());

const FLAT = { width: 4, height: 4, channelType: 'unsignedInt8' } as const;

test.each([
  [{ width: undefined }, TypeError, /width of a 2d image must be a number/],
  [{ width: 0 }, RangeError, /width of a 2d image must be a whole number from 1 to/],
  [{ height: 2 ** 30 }, RangeError, /height of a 2d image must be a whole number from 1 to \d+/],
  [{ depth: 2, layers: 2 }, TypeError, /No kind of image has these sizes together/],
  [{ channelType: 'byte' }, TypeError, /'channelType' must be one of .*'unormInt8'/],
  [{ order: 'RGBA' }, TypeError, /'order' must be one of .*'rgba'/],
  [
    { order: 'srgba', channelType: 'float' },
    Error,
    /no read-write 2d images of srgba float; .* it has: .*rgba/,
  ],
  [{ data: new Float32Array(64) }, TypeError, /'data' must be .*Uint8Array/],
  [{ data: new Uint8Array(48) }, RangeError, /must hold 64 uchar elements for 4 × 4, but holds 48/],
  [{ rowPitch: 4 }, TypeError, /only for a 2d image over a buffer/],
  [{ buffer: 7 }, TypeError, /'buffer' must be a DeviceBuffer of uchar/],
  [{ format: 'rgba8' }, TypeError, /no option 'format'/],
])('createImage with %j is refused, and holds nothing', (change, kind, message) => {
  const { used } = context.memory;
  const create = () => context.createImage({ ...FLAT, ...change });
  expect(create).toThrow(kind);
  expect(create).toThrow(message);
  expect(context.memory.used).toBe(used);
});

test('an image that is too large, or longer than its buffer, is refused', () => {
  const { image3dMaxWidth: width, image3dMaxHeight: height, image3dMaxDepth: depth } = context.device.info;
  expect(() => context.createImage({ width, height, depth, channelType: 'float' })).toThrow(
    /at most \d+ at once/,
  );
  using buffer = context.createBuffer('uchar', 15);
  expect(() => context.createImage({ width: 4, channelType: 'unormInt8', buffer })).toThrow(/needs 16 bytes/);
});

test('regions, colours and targets are checked', async () => {
  using image = context.createImage(FLAT);
  using floats = context.createImage({ ...FLAT, channelType: 'float' });
  using small = context.createImage({ ...FLAT, width: 2 });
  using buffer = context.createBuffer('uchar4', 15);
  await expect(image.read({ origin: [3, 0], size: [2, 1] })).rejects.toThrow(
    '2 × 1 pixels from [3, 0] pass the edge of the image, which is 4 × 4',
  );
  await expect(image.read({ size: [1, 1, 1] })).rejects.toThrow(/an array of 2 whole numbers/);
  await expect(image.map({ origin: [5, 0] })).rejects.toThrow(RangeError);
  await expect(image.write(new Uint8Array(65))).rejects.toThrow(/must hold 64/);
  expect(() => image.fill([256, 0, 0, 0])).toThrow(RangeError);
  expect(() => image.fill([0.5, 0, 0, 0])).toThrow(RangeError);
  expect(() => floats.fill([1, 1, 1])).toThrow(/colour of fill/);
  expect(() => image.copyTo(floats)).toThrow(/must be an image of rgba unsignedInt8/);
  expect(() => image.copyTo(small)).toThrow(/pass the edge/);
  expect(() => image.copyTo(image, { size: [2, 2], targetOrigin: [1, 1] })).toThrow(/overlap/);
  expect(() => image.copyTo(buffer)).toThrow(/pass the end of the buffer/);
  expect(() => floats.copyFrom(buffer)).toThrow(/must be a DeviceBuffer of float/);
  expect(await image.read()).toEqual(new Uint8Array(64));
});

test('an empty region does nothing, and canvas pixels are taken', async () => {
  using image = context.createImage({ ...FLAT, data: new Uint8ClampedArray(64).fill(3) });
  const empty = { size: [0, 2] };
  using mapping = await image.map(empty);
  expect([mapping.array.length, (await image.read(empty)).length]).toEqual([0, 0]);
  await image.write(new Uint8Array(0), empty);
  image.fill([1, 1, 1, 1], empty);
  image.copyTo(image, empty);
  expect(await image.read()).toEqual(new Uint8Array(64).fill(3));
});

test('host access and disposal are enforced', async () => {
  const image = context.createImage({ ...FLAT, hostAccess: 'none', data: new Uint8Array(64) });
  await expect(image.read()).rejects.toThrow(/hostAccess is 'none'/);
  await expect(image.map()).rejects.toThrow(/hostAccess is 'none'/);
  await image.migrate().wait();
  image.dispose();
  expect(() => image.fill([0, 0, 0, 0])).toThrow(/has been disposed/);
  expect(() => image.imageInfo.width).toThrow(/has been disposed/);
});

test.each([
  [{ addressingMode: 'repeat' }, /needs normalizedCoords/],
  [{ filterMode: 'cubic' }, /one of 'nearest', 'linear'/],
  [{ normalizedCoords: 1 }, /true or false/],
  [{ filter: 'linear' }, /no option 'filter'/],
])('createSampler(%j) is refused', (options, message) => {
  expect(() => context.createSampler(options)).toThrow(message);
});
