// Sources that the type system must read rightly, each with what it should find.
// `name:type` is a value, `name*type` a pointer, `name[]type` local memory, `?` unsure, and `...` an open set of kernels.

const REAL_WORLD = String.raw`/* A licence
 * kernel void inComment(int no) {}
 */
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#define TILE 16 /* kernel */
#define SWAP(a, b) do { \
    float t = a; a = b; b = t; \
  } while (0)
// kernel void lineComment(int no) {} \
   kernel void continued(int no) {}
constant char url[] = "http://x/* \" kernel void inString(int no) {} \\"; constant char quote = '"';
float my_kernel(float kernel_size) { return kernel_size / 2; } float kernels(void) { return 1; }
typedef unsigned int index_t; typedef const float weight;

__kernel __attribute__((reqd_work_group_size(TILE, (1), 1))) __attribute__((vec_type_hint(float4)))
void
spelt (__global const float * restrict a, // first, (with brackets)
	const __global float4*const b, /* global int *hidden, */
       float const __global *__restrict c, __constant uchar* d,
       volatile global int *e, __local index_t *f, const weight g)
{
#if TILE > 8
  e[0] = 1;
#endif
}
kernel void prototyped(global float *, int);
__attribute__((work_group_size_hint(1, 1, 1))) kernel void integers(unsigned a, unsigned int b, unsigned char c,
  signed char d, unsigned long int e, short int f, signed g, global unsigned short *h, private long i) {}
kernel void prototyped(global float x[], int length) {} kernel void none(void) {}kernel void empty() {}
void kernel backwards(global void *any, int x __attribute__((unused))) {}`;

const REAL_WORLD_KERNELS = [
  'backwards(any*void x:int)',
  'empty()',
  'integers(a:uint b:uint c:uchar d:char e:ulong f:short g:int h*ushort i:long)',
  'none()',
  'prototyped(x*float length:int)',
  'spelt(a*float b*float4 c*float d*uchar e*int f[]uint g:float)',
];

export const SAMPLES = {
  'real source': { source: REAL_WORLD, expected: REAL_WORLD_KERNELS },
  'real source from Windows': {
    source: `\uFEFF${REAL_WORLD.replaceAll('\n', '\r\n')}`,
    expected: REAL_WORLD_KERNELS,
  },
  'macros in signatures': {
    source: `
      #define MORE , int extra
      #define ARGS global int *a, int b
      #define IN(type) global const type *
      #define n count
      #define CAT(a, b) a##b
      #define NAME renamed
      kernel void more(int a MORE) {}
      kernel void whole(ARGS) {}
      kernel void called(IN(float) x) {}
      kernel void argument(int n) {}
      kernel void CAT(one, two)(int a) {}
      kernel void NAME(int a) {}
      kernel void given(global T *x, int OTHER) {}
      kernel void typed(global T *x) {}`,
    defines: { T: 'unsigned char', OTHER: 'y' },
    expected: ['argument?', 'called?', 'given?', 'more?', 'typed(x*uchar)', 'whole?', '...'],
  },
  'kernels from macros': {
    source: '#define MAKE(name) \\\n kernel void name(int a) {}\nMAKE(made)\nkernel void plain(int a) {}',
    expected: ['plain(a:int)', '...'],
  },
  'conditional compilation': {
    source: `
      #ifdef WIDE
      typedef long word;
      kernel void either(long a) {}
      #else
      typedef int word;
      kernel void either(int b) {}
      #endif
      kernel void optional(int a
      #  if 1
        , int b
      #  endif
      ) {}
      kernel void words(global word *x, int n) {}`,
    expected: ['optional?', 'words(x*? n:int)', '...'],
  },
  'names that change their meaning': {
    source: `
      #define T int
      kernel void first(T a) {}
      #undef T
      #define T short
      typedef float scalar;
      void helper(void) { typedef int scalar; }
      typedef global int *pointer;
      typedef struct { int x; } Own;
      enum Mode { ON };
      kernel void second(T a, scalar b, pointer c, global Own *d, enum Mode e) {}
      kernel void third(long a) {}
      #define long int
      kernel void fourth(long a, unsigned long b) {}`,
    expected: ['first(a:?)', 'fourth(a:? b:?)', 'second(a:? b:? c:? d*Own e??)', 'third(a:?)'],
  },
};

/** Ten lines a kernel, with the comments and directives of ordinary source. */
export function longSource(lines: number) {
  const kernel = (n: number) => `/* Step ${n}: scales a row
   and adds its neighbour. */
#define SCALE_${n} ${n}.0f
kernel void step${n}(global const float *restrict from, // input
                     global float4 *to, const unsigned int count) {
  size_t i = get_global_id(0);
  if (i >= count) return; // past the end
  to[i] = (float4)(from[i] * SCALE_${n} / 2 + from[(i + 1) % count]);
}
`;
  return Array.from({ length: lines / 10 }, (_, n) => kernel(n)).join('\n');
}
