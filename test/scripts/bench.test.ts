import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const harness = (file) => JSON.stringify(pathToFileURL(join(__dirname, '../../bench/harness', file)));

/** Runs the harness on `rows` (source text), with contestants that are each a name, a role and a script. */
function judge(contestants, rows) {
  const script = `
    import { runSuite } from ${harness('run.mjs')};
    import { atMost, faster, level, nearFloor } from ${harness('targets.mjs')};
    const contestants = ${JSON.stringify(contestants)}.map(([name, role, code]) => ({
      name, role, locate: () => (code ? { command: [process.execPath, '-e', code] } : { absent: 'not installed' }),
    }));
    const rows = ${rows}.map((target, index) => ({ name: 'row ' + index, job: { work: 'work' }, target }));
    console.log(JSON.stringify(runSuite(contestants, rows, { device: 'device', driver: '1' })));`;
  return JSON.parse(
    execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }),
  );
}

const answering = (answer) =>
  `for (const job of process.argv.slice(3)) console.log('${JSON.stringify(answer)}');`;

test('targets are judged on medians, and left open where the peer is absent', () => {
  const result = judge(
    [
      ['ours', 'product', answering({ samples: [900, 10, 1] })],
      ['slow', 'peer', answering({ samples: [60, 40] })],
      ['quick', 'peer', answering({ samples: [20] })],
      ['gone', 'peer'],
      ['floor', 'floor', answering({ samples: [8] })],
    ],
    `[faster(5, 'slow'), faster(5), level(), nearFloor(0.8), nearFloor(0.9), atMost(9, '9'), faster(1, 'gone')]`,
  );
  expect(result.rows.map((row) => row.target.met)).toEqual([
    true,
    false,
    true,
    true,
    false,
    false,
    undefined,
  ]);
  expect(result.absent).toEqual([{ name: 'gone', reason: 'not installed' }]);
  expect(result.failures).toEqual([]);
});

test.each([
  ['a wrong result', answering({ error: 'wrong result' }), 'wrong result'],
  ['a missing work', answering({}), 'no work named work'],
  ['an early exit', 'process.exit(0)', 'the process ended with status 0'],
  [
    'a crash after the last answer',
    `${answering({ samples: [1] })} process.exitCode = 3`,
    'the process ended with status 3',
  ],
])('%s is a failure and gives no figure', (_, code, error) => {
  const result = judge([['ours', 'product', code]], '[undefined]');
  expect(result.failures).toEqual([{ contestant: 'ours', row: 'row 0', error }]);
  expect(result.rows[0].figures).toEqual({});
});
