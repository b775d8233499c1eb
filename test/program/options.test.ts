import { Context } from 'opencl-ts';

let context: Context;
beforeAll(async () => void (context = await Context.create()));
afterAll(() => context.dispose());

test('every define keeps its value and its type', async () => {
  const text = 'a "b"\t\\ ??/ // é\n$x\'';
  const program = await context.build(
    `constant char text[] = TEXT;
     kernel void k(global float *f, global long *n, global uchar *s) {
       f[0] = 1 / TWO; f[1] = 1 - NEGATIVE; f[2] = SQUARE(3); f[3] = QUAD.z; f[4] = TENTH; f[5] = ENDLESS;
       f[6] = 1 / ZERO; f[7] = LINES; f[8] = HUGE_ONE;
       n[0] = (TYPE)-1; n[1] = BIG; n[2] = LOWEST; n[3] = sizeof(LOWEST); n[4] = sizeof(QUOTED); n[5] = ALL > 0;
       n[6] = WIDE;
     #if ON && !OFF && COUNT == -3 && !defined(ABSENT)
       n[7] = 1;
     #endif
       for (uint i = 0; i < sizeof(text); i++) s[i] = text[i];
     }`,
    {
      defines: {
        TWO: { float: 2 },
        NEGATIVE: -2.5,
        'SQUARE(x)': '((x) * (x))',
        QUAD: { float4: [1, 2, 3, 4] },
        TENTH: { float: 0.1 },
        ENDLESS: -Infinity,
        ZERO: -0,
        LINES: '1 + // one\r\n 2',
        HUGE_ONE: 1e21,
        TYPE: 'unsigned short',
        BIG: -(2n ** 63n),
        LOWEST: -(2 ** 31),
        QUOTED: '"two  spaces // kept"',
        ALL: { ulong: 2n ** 64n - 1n },
        WIDE: 2 ** 40,
        ON: true,
        OFF: false,
        COUNT: -3,
        ABSENT: undefined,
        TEXT: { string: text },
      },
    },
  );
  using f = context.createBuffer('float', 9);
  using n = context.createBuffer('long', 8);
  using s = context.createBuffer('uchar', Buffer.byteLength(text) + 1);
  program.kernels.k.launch({ f, n, s }, { global: 1 });
  expect([...(await f.read())]).toEqual(
    [0.5, 3.5, 9, 3, 0.1, -Infinity, -Infinity, 3, 1e21].map(Math.fround),
  );
  expect([...(await n.read())]).toEqual([65535n, -(2n ** 63n), -(2n ** 31n), 4n, 20n, 1n, 2n ** 40n, 1n]);
  expect(Buffer.from(await s.read()).toString()).toBe(`${text}\0`);
});

test.each(['single', 'best'] as const)(
  'precision %s defines real, and fractions follow it',
  async (precision) => {
    const program = await context.build(
      'kernel void k(global real2 *out, real x) { out[0] = (real2)(x, 1 / THREE) * TENTH; }',
      { precision, defines: { TENTH: 0.1, THREE: { real: 4 } } },
    );
    const single = precision === 'single' || context.device.features.fp64 === 'absent';
    expect(program.real).toBe(single ? 'float' : 'double');
    using out = context.createBuffer(program.real, 2);
    program.kernels.k.launch({ out, x: 1 }, { global: 1 });
    expect([...(await out.read())]).toEqual([0.1, 0.025].map(single ? Math.fround : Number));
  },
);

test('the language version, fast math and flags reach the compiler', async () => {
  const source = `
    #if __OPENCL_C_VERSION__ == 110
    kernel void old(void) {}
    #endif
    kernel void NAME(void) {}`;
  const program = await context.build(source, { language: '1.1', fastMath: true, flags: ['-D NAME=named'] });
  expect(Object.keys(program.kernels).sort()).toEqual(['named', 'old']);
  expect(program.buildInfo().options).toContain('-cl-fast-relaxed-math');
});
