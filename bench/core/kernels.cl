// Every contestant builds this file. Each `add` kernel adds to y, so a lost or repeated launch shows in the total.

kernel void add1(global uint *y) { y[get_global_id(0)] += 1; }

kernel void add4(uint a, global const uint *x, global uint *y, uint n) {
  size_t i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}

kernel void add20(uint a, global const uint *x, global uint *y, uint n, uint b0, uint b1, uint b2, uint b3,
                  uint b4, uint b5, uint b6, uint b7, uint b8, uint b9, uint b10, uint b11, uint b12,
                  uint b13, uint b14, uint b15) {
  size_t i = get_global_id(0);
  uint b = b0 + b1 + b2 + b3 + b4 + b5 + b6 + b7 + b8 + b9 + b10 + b11 + b12 + b13 + b14 + b15;
  if (i < n) y[i] += (a + b) / 17 * x[i];
}

kernel void addThrough(uint a, volatile global uint *scratch, global uint *y) {
  size_t i = get_global_id(0);
  scratch[i] = a;
  y[i] += scratch[i];
}

// Keeps one work-item busy for a time that grows with `rounds`.
kernel void spin(global uint *y, uint rounds) {
  uint state = 1;
  for (uint i = 0; i < rounds; i++) state = state * 1664525u + 1013904223u;
  y[0] = state;
}
