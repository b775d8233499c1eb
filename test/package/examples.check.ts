// Runs each example as a user would, and checks what it gives against JavaScript or a known figure.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PNG } from 'pngjs';

const script = (name: string) => join(__dirname, `../../examples/${name}.mjs`);
const run = async (name: string, ...args: string[]) =>
  (await promisify(execFile)(process.execPath, [script(name), ...args])).stdout;

test('mandelbrot is black where JavaScript finds the set', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'opencl-ts-example-'));
  await run('mandelbrot', join(folder, 'set.png'));
  const { width, height, data } = PNG.sync.read(readFileSync(join(folder, 'set.png')));
  rmSync(folder, { recursive: true });

  let differing = 0;
  for (let pixel = 0; pixel < width * height; pixel++) {
    const [re, im] = [
      -1.1 + ((pixel % width) - width / 2) / 400,
      (Math.floor(pixel / width) - height / 2) / 400,
    ];
    let [x, y, n] = [0, 0, 0];
    for (; n < 200 && x * x + y * y <= 4; n++) [x, y] = [x * x - y * y + re, 2 * x * y + im];
    if ((n === 200) !== (data.readUIntBE(4 * pixel, 3) === 0)) differing++;
  }
  // Floats and doubles part ways at the edge of the set.
  expect(differing / (width * height)).toBeLessThan(0.005);
});

test('n-body collapses and keeps its energy', async () => {
  const rows = [...(await run('n-body', '512')).matchAll(/kinetic (\S+) .* total (\S+)/g)];
  const [[, , first], [, kinetic, last]] = [rows[0], rows.at(-1)];
  expect(Number(kinetic)).toBeGreaterThan(0.1);
  expect(Number(last)).toBeCloseTo(Number(first), 2);
});

test('statistics describes a normal distribution', async () => {
  const output = await run('statistics');
  const expected = { mean: 170, deviation: 8, median: 170, '99th percentile': 170 + 8 * 2.3263 };
  for (const [name, value] of Object.entries(expected)) {
    expect(Number(new RegExp(`^${name} +(.*)`, 'm').exec(output)[1])).toBeCloseTo(value, 1);
  }
});

test('workers counts the primes below a million', async () => {
  expect(await run('workers')).toContain('There are 78498 primes');
});

test('blur-service answers health checks while it blurs, and keeps requests apart', async () => {
  const service = spawn(process.execPath, [script('blur-service'), '0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const [address] = /http\S+/.exec(String(await once(service.stdout, 'data')));
    const post = (radius: number, body: Buffer) =>
      fetch(`${address}/blur?radius=${radius}`, { method: 'POST', body });
    const [size, radius] = [256, 16];
    const header = Buffer.from(`P6\n${size} ${size}\n255\n`);
    const images = Array.from({ length: 24 }, (_, seed) =>
      Buffer.alloc(3 * size * size).map((_, i) => (i * (2 * seed + 1)) % (100 + 6 * seed)),
    );

    let ended = false;
    const replies = Promise.all(
      images.map(async (image) =>
        Buffer.from(await (await post(radius, Buffer.concat([header, image]))).arrayBuffer()),
      ),
    ).finally(() => (ended = true));
    let mostBusy = 0;
    while (!ended) mostBusy = Math.max(mostBusy, (await (await fetch(`${address}/health`)).json()).busy);
    expect(mostBusy).toBeGreaterThan(0);

    for (const [index, reply] of (await replies).entries()) {
      const [x, y] = [100, 50];
      let red = 0;
      for (let row = y - radius; row <= y + radius; row++) {
        for (let column = x - radius; column <= x + radius; column++)
          red += images[index][3 * (row * size + column)];
      }
      expect(reply[header.length + 3 * (y * size + x)]).toBe(Math.floor(red / (2 * radius + 1) ** 2));
    }
    expect((await post(1, Buffer.from('not an image'))).status).toBe(400);
    expect((await post(1.5, Buffer.concat([header, images[0]]))).status).toBe(400);
  } finally {
    service.kill();
  }
});
