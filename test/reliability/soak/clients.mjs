// The clients, in a process of their own so that they weigh nothing in the service's figures.
import { randomFillSync, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { WAY_NAMES } from './service.mjs';

const [port, clients, seconds] = process.argv.slice(2).map(Number);
const end = Date.now() + seconds * 1000;
const tally = { right: 0, wrong: 0, aborted: 0 };
/** How long a request usually takes, in milliseconds. An abort comes at any moment of that. */
let usual = 10;

async function ask() {
  // One in 32 is too large to be staged whole.
  const data = randomFillSync(new Uint32Array(randomInt(32) ? randomInt(4096) : randomInt(70_000, 400_000)));
  const factor = randomInt(2 ** 32);
  const signal = randomInt(5) ? undefined : AbortSignal.timeout(randomInt(Math.ceil(usual)));
  const path = `/?factor=${factor}&way=${WAY_NAMES[randomInt(WAY_NAMES.length)]}`;
  const start = performance.now();
  try {
    const sent = request({ host: '127.0.0.1', port, path, method: 'POST', signal });
    // An abort during the answer is an error of the request too.
    sent.on('error', () => {}).end(new Uint8Array(data.buffer));
    const [response] = await once(sent, 'response');
    const answer = await buffer(response);
    const expected = data.map((value, index) => Math.imul(value, factor) + index);
    tally[
      response.statusCode === 200 && answer.equals(new Uint8Array(expected.buffer)) ? 'right' : 'wrong'
    ]++;
    usual += (performance.now() - start - usual) / 64;
  } catch (error) {
    if (!signal?.aborted) throw error;
    tally.aborted++;
  }
}

await Promise.all(
  Array.from({ length: clients }, async () => {
    while (Date.now() < end) await ask();
  }),
);
console.log(JSON.stringify(tally));
