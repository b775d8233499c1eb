// Tries RC5-32/12/9 keys against one block. A key is a 72-bit little-endian number, and a work-item tries WIDTH of them.
#ifndef WIDTH
#define WIDTH 1
#endif
#define JOIN(a, b) a##b
#define WIDE(name, width) JOIN(name, width)
#if WIDTH == 1
typedef uint word;
#define LOAD(from) (from)[0]
#define STORE(value, to) (to)[0] = (value)
#else
typedef WIDE(uint, WIDTH) word;
#define LOAD(from) WIDE(vload, WIDTH)(0, from)
#define STORE(value, to) WIDE(vstore, WIDTH)(value, 0, to)
#endif

constant uint LANES[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// The first key, in `low` and `high`, and `count` are multiples of WIDTH.
// tally[0] counts the keys that get 16 bits right. tally[1] is 1 + the offset of a key that gets all 64 right.
kernel void search(ulong low, uint high, uint count, uint2 plain, uint2 cipher, global uint *tally) {
  uint offset = get_global_id(0) * WIDTH;
  if (offset >= count) return;
  ulong first = low + offset;
  word key[3] = {(uint)first + LOAD(LANES), (word)((uint)(first >> 32)), (word)(high + (first < low))};

  word table[26], a = 0, b = 0;
#pragma unroll
  for (uint i = 0; i < 78; i++) {
    a += b + (i < 26 ? (word)(0xB7E15163u + i * 0x9E3779B9u) : table[i % 26]);
    table[i % 26] = a = rotate(a, (word)3);
    word sum = a + b;
    b = key[i % 3] + sum;
    key[i % 3] = b = rotate(b, sum);
  }

  a = plain.x + table[0];
  b = plain.y + table[1];
#pragma unroll
  for (uint i = 2; i < 26; i += 2) {
    a = rotate(a ^ b, b) + table[i];
    b = rotate(b ^ a, a) + table[i + 1];
  }

  uint left[WIDTH], right[WIDTH], near = 0;
  STORE(a ^ cipher.x, left);
  STORE(b ^ cipher.y, right);
  for (uint lane = 0; lane < WIDTH; lane++) near += (left[lane] & 0xFFFF) == 0;
  if (near == 0) return;
  atomic_add(tally, near);
  for (uint lane = 0; lane < WIDTH; lane++) {
    if ((left[lane] | right[lane]) == 0) tally[1] = offset + lane + 1;
  }
}
