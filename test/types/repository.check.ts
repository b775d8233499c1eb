// Every kernel that is written out in the repository, as the type system reads it and as the driver does.
// It compiles too much for `npm test`, so CI runs it as a step of its own.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { BuildError, Context } from 'opencl-ts';
import ts from 'typescript';
import { check, expectAgreement } from './checker';

function literalsOf(script: string): string[] {
  const found: string[] = [];
  const visit = (node: ts.Node) =>
    void (ts.isStringLiteralLike(node) ? found.push(node.text) : ts.forEachChild(node, visit));
  visit(ts.createSourceFile('script.ts', script, ts.ScriptTarget.Latest));
  return found;
}

function sourcesOf(file: string): string[] {
  const text = readFileSync(file, 'utf8');
  if (file.endsWith('.cl')) return [text];
  if (!file.endsWith('.md')) return literalsOf(text);
  return [...text.matchAll(/^```(?:ts|js).*\n([^]*?)^```/gm)].flatMap(([, script]) => literalsOf(script));
}

/** Builds a source away from its own options, defining whatever the compiler misses. */
async function buildAlone(context: Context, source: string, file: string, defines = {}) {
  try {
    return {
      source,
      defines,
      program: await context.build(source, { defines, includePaths: [dirname(file)] }),
    };
  } catch (error) {
    if (!(error instanceof BuildError)) return undefined;
    const missed = [...error.log.matchAll(/(undeclared identifier|unknown type name) '(\w+)'/g)];
    const more = Object.fromEntries(
      missed.map(([, what, name]) => [name, what.includes('type') ? 'float' : 1]),
    );
    if (Object.keys(more).every((name) => name in defines)) return undefined;
    return buildAlone(context, source, file, { ...more, ...defines });
  }
}

test('the inferred signatures agree with the driver', async () => {
  const files = execFileSync('git', ['ls-files', '*.ts', '*.mts', '*.js', '*.mjs', '*.cjs', '*.md', '*.cl'], {
    encoding: 'utf8',
  });
  const sources = new Map(
    files
      .trim()
      .split('\n')
      .flatMap((file) => sourcesOf(file).map((text) => [text, file] as const)),
  );
  await using context = await Context.create();
  const built = [];
  const skipped = [];
  for (const [source, file] of sources) {
    if (!/kernel\s[^]*void\s+\w+\s*\([^]*\{/.test(source)) continue;
    const sample = await buildAlone(context, source, file);
    if (sample) built.push(sample);
    else skipped.push(file);
  }
  const { inferred } = check({}, built);
  built.forEach(({ program }, index) => expectAgreement(inferred(index), program));
  const kernels = built.flatMap((_, index) => Object.values(inferred(index).kernels));
  process.stdout.write(
    `${kernels.length} kernels in ${built.length} sources agree; ${kernels.filter((each) => each === '?').length} are loose.\n` +
      `${skipped.length} texts do not compile alone, in: ${[...new Set(skipped)].join(' ')}\n`,
  );
  expect(built.length).toBeGreaterThan(skipped.length);
}, 600_000);
