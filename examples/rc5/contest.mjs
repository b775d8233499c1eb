// RSA Laboratories' RC5-32/12/9 test contest, whose key is published, and the cipher in plain JavaScript.
const IV = Buffer.from('07ce591f86149a41', 'hex');
const KNOWN_START = Buffer.from('The unkn');
const CIPHERTEXT = Buffer.from(
  '5a282d562a85b72fefae30ba9354da15acba791aa1cb0e859ac331a5361985e377dfdd07343bfaed848441909d7b6f17' +
    '2d51eab21c5e451ce96a34dea5f5b9562216e26015e17eb2',
  'hex',
);

/** The key c9 0c 03 53 c0 d4 e1 fe 85, as a little-endian number. */
export const PUBLISHED_KEY = 0x85_fee1d4c0_53030cc9n;

const xor = (a, b) => Buffer.from(a.map((byte, at) => byte ^ b[at]));
const words = (bytes, at = 0) => [bytes.readUInt32LE(at), bytes.readUInt32LE(at + 4)];
const rotate = (x, by) => (x << by) | (x >>> -by);
const [plain, cipher] = [words(xor(KNOWN_START, IV)), words(CIPHERTEXT)];

/** The arguments of the kernel in search.cl for `count` keys from `start`, but for `tally`. */
export function keyArguments({ start, count }) {
  return { low: BigInt.asUintN(64, start), high: Number(start >> 64n), count, plain, cipher };
}

/** A key's bytes in hexadecimal. */
export const keyText = (key) => key.toString(16).padStart(18, '0').match(/../g).reverse().join(' ');

function expand(key) {
  const parts = [0n, 32n, 64n].map((shift) => Number(BigInt.asUintN(32, key >> shift)));
  const table = Uint32Array.from({ length: 26 }, (_, i) => 0xb7e15163 + i * 0x9e3779b9);
  for (let i = 0, a = 0, b = 0; i < 78; i++) {
    a = table[i % 26] = rotate(table[i % 26] + a + b, 3);
    b = parts[i % 3] = rotate(parts[i % 3] + a + b, a + b);
  }
  return table;
}

/** The contest's message under `key`, decrypted in CBC mode and without its padding. */
export function decrypt(key) {
  const table = expand(key);
  const blocks = Buffer.alloc(CIPHERTEXT.length);
  for (let at = 0; at < blocks.length; at += 8) {
    let [a, b] = words(CIPHERTEXT, at);
    for (let i = 24; i >= 2; i -= 2) {
      b = rotate(b - table[i + 1], -a) ^ a;
      a = rotate(a - table[i], -b) ^ b;
    }
    blocks.writeUInt32LE((a - table[0]) >>> 0, at);
    blocks.writeUInt32LE((b - table[1]) >>> 0, at + 4);
  }
  const padded = xor(blocks, Buffer.concat([IV, CIPHERTEXT]));
  return padded.subarray(0, -padded.at(-1)).toString();
}
