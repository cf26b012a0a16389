// Ruff in its WebAssembly build, so that linting the fixture generators needs no Python.
import { readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { root, stop } from './shell.mjs';

const FOLDERS = ['scripts/processors', 'tests/fixtures/generate', 'tests/model', 'examples/classify'];
/** As in `ruff.toml`, but for the order of imports, which depends on files that this build cannot see. */
const SETTINGS = { 'line-length': 120, lint: { select: ['E', 'F', 'B', 'UP'] } };

export function lintPython() {
  const { Workspace, PositionEncoding } = createRequire(join(root, 'tests/peers/'))('@astral-sh/ruff-wasm-nodejs');
  const ruff = new Workspace(SETTINGS, PositionEncoding.Utf16);
  const files = FOLDERS.flatMap((folder) => readdirSync(join(root, folder)).map((file) => join(folder, file)));
  const faults = [];
  for (const file of files.filter((name) => name.endsWith('.py'))) {
    const source = readFileSync(join(root, file), 'utf8');
    for (const { code, message, start_location: start } of ruff.check(source))
      faults.push(`${file}:${start.row} ${code} ${message}`);
    if (ruff.format(source) !== source) faults.push(`${file} is not as \`ruff format\` leaves it`);
  }
  if (faults.length) stop(`Ruff found:\n${faults.join('\n')}`);
}
