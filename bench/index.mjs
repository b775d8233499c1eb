// Runs benchmark suites beside the peers that are installed. docs/performance.md describes the method.
import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { Device } from 'opencl-ts';
import { printSuite } from './harness/report.mjs';
import { runSuite } from './harness/run.mjs';
import { suites } from './suites/index.mjs';

const usage = `Usage: npm run bench -- [SUITE...] [options]

Suites: ${Object.keys(suites).join(', ')} (default: all)

  --rows REGEXP    only the rows whose name matches
  --headline       only the rows marked as headline figures
  --only NAMES     only these contestants, separated by commas, beside opencl-ts
  --quick          small sizes and few samples: checks results, but the figures mean little
  --json FILE      also write the results to a file

It runs on the best device, or on the one that OPENCL_TS_DEVICE names.`;

function fail(message) {
  console.error(`${message}\n\n${usage}`);
  process.exit(2);
}

function parseCommandLine() {
  const [string, boolean] = [{ type: 'string' }, { type: 'boolean' }];
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rows: string,
      headline: boolean,
      only: string,
      quick: boolean,
      json: string,
      help: boolean,
    },
  });
  const names = positionals.length > 0 ? positionals : Object.keys(suites);
  const unknown = names.find((name) => !Object.hasOwn(suites, name));
  if (unknown !== undefined) throw new Error(`There is no suite named '${unknown}'.`);
  const only = values.only?.split(',');
  const known = new Set(Object.values(suites).flatMap((suite) => suite.contestants.map(({ name }) => name)));
  const stranger = only?.find((name) => !known.has(name));
  if (stranger !== undefined) throw new Error(`'${stranger}' is not one of ${[...known].join(', ')}.`);
  return { ...values, names, only, rows: new RegExp(values.rows ?? '', 'i') };
}

let options;
try {
  options = parseCommandLine();
} catch (error) {
  fail(error.message);
}
if (options.help) {
  console.log(usage);
  process.exit(0);
}

const device = await Device.select();
const setting = {
  device: device.info.name,
  driver: device.info.driverVersion,
  kind: device.type === 'gpu' ? 'gpu' : 'cpu',
  maxBytes: Number(device.info.maxMemAllocSize),
  host: `${cpus()[0]?.model}, ${availableParallelism()} cores`,
  node: process.version,
  quick: options.quick ?? false,
};
console.log(`${setting.device}, driver ${setting.driver}\n${setting.host}, Node ${setting.node}`);
console.log('In brackets: how many times better opencl-ts is.');

const results = [];
for (const name of options.names) {
  const suite = suites[name];
  const rows = suite
    .rows(setting)
    .filter((row) => options.rows.test(row.name) && (row.headline || !options.headline));
  if (rows.length === 0) continue;
  const contestants = suite.contestants.filter(
    (each) => each.role === 'product' || (options.only?.includes(each.name) ?? true),
  );
  const result = { suite: name, ...runSuite(contestants, rows, setting) };
  printSuite(result);
  results.push(result);
  if (options.json) writeFileSync(options.json, `${JSON.stringify({ ...setting, results }, null, 2)}\n`);
}

if (results.length === 0) fail('No row matches.');
// A missed target is a finding. A wrong result or a crash is a failure.
if (results.some((result) => result.failures.length > 0)) process.exitCode = 1;
