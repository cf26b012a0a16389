// The reference is current, and its examples type-check and give the results that they show. Those marked for a browser
// run in tests/browser/reference.test.mjs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { COMPILER_OPTIONS, readItems, ts } from '../../scripts/generate/reference-items.mjs';
import { PAGE, render } from '../../scripts/generate/reference.mjs';
import { root } from '../../scripts/shell.mjs';
import { compile, examplesOf, urlOf } from '../support/snippets.mjs';

const items = readItems();
const examples = examplesOf(items);

/** What an example for a browser may take as given. TypeScript 5.9 has no type for a `GPUDevice`. */
const GIVEN = 'declare const video: HTMLVideoElement, canvas: HTMLCanvasElement, file: Blob, device: unknown;';

test('docs/reference.md is current', async () => {
  assert.ok(readFileSync(PAGE, 'utf8') === (await render(items)), 'it is out of date: run `npm run reference`');
});

test('an export or a method without a comment or an example is an error', async () => {
  const scaler = items.find(({ name }) => name === 'Scaler');
  const members = scaler.members.map((member) => (member.name === 'fit' ? { ...member, examples: [] } : member));
  const message = [
    'the reference is incomplete:',
    'Scaler has no doc comment',
    'Scaler has no example',
    'Scaler.fit has no example',
  ].join('\n');
  await assert.rejects(render([{ ...scaler, doc: '', examples: [], members }]), { message });
});

test('every example type-checks under strict', () => {
  // They are never written, but are placed in the package so that they can import it by its name.
  const files = new Map(
    examples.map((example, index) => [join(root, `example-${index}.mts`).replaceAll('\\', '/'), example]),
  );
  const host = ts.createCompilerHost(COMPILER_OPTIONS);
  host.readFile = (path) => {
    const example = files.get(path);
    return example ? example.source + (example.needsBrowser ? GIVEN : '') : ts.sys.readFile(path);
  };
  const program = ts.createProgram([...files.keys()], COMPILER_OPTIONS, host);
  const errors = ts.getPreEmitDiagnostics(program).map(({ file, messageText }) => {
    const place = files.get(file?.fileName)?.title ?? file?.fileName;
    return `${place}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
  });
  assert.deepEqual(errors, []);
});

for (const example of examples.filter(({ needsBrowser }) => !needsBrowser)) {
  test(`the example of ${example.title} gives the results that it shows`, async () => {
    // A module from a data URL cannot import a package by its name.
    const code = compile(example).replace(/(?<=^import .* from ")[^"]+/gm, (name) => import.meta.resolve(name));
    const checks = example.loads
      ? execFileSync('node', ['--input-type=module'], { input: `${code}\nconsole.log(checks);`, encoding: 'utf8' })
      : (await import(urlOf(code))).checks;
    assert.ok(Number.parseInt(checks) > 0, 'it shows no result');
  });
}
