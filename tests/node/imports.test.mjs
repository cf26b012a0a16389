// Imports run downward and never in a circle, in the three trees whose layers docs/architecture.md lists.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';

const manual = readFileSync(join(root, 'docs/architecture.md'), 'utf8');
const read = (file) => readFileSync(file, 'utf8').replace(/^\s*(\/\/|\/?\*).*/gm, '');

/** The rows of a tree's table, from the top layer down. Each is the names of its files and folders. */
function layersOf(tree) {
  const [table] = new RegExp(`^\\| \`${tree}/\`.*?\\n\\n`, 'ms').exec(manual);
  const cells = table
    .trim()
    .split('\n')
    .slice(2)
    .map((row) => row.split('|')[1]);
  return cells.map((cell) => Array.from(cell.matchAll(/`([\w.]+)/g), ([, name]) => name));
}

/** `a::{b, c::{d}}` as `a::b` and `a::c::d`. */
function expand(path) {
  const flatter = path.replace(/([\w:]*)\{([^{}]*)\}/, (_, head, list) =>
    list
      .split(',')
      .filter(Boolean)
      .map((item) => head + item)
      .join(),
  );
  return flatter === path ? path.split(',') : expand(flatter);
}

/** The files that a Rust file names, by `use` or by a path from `crate`. */
function rustImports(file, top) {
  const text = read(file);
  const uses = Array.from(text.matchAll(/\buse ([^;]*);/g), ([, path]) => path.replace(/ as \w+|\s/g, ''));
  const own = /^(mod|lib)\.rs$/.test(basename(file)) ? dirname(file) : file.replace(/\.rs$/, '');
  const fileOf = (module) => [`${module}.rs`, join(module, 'mod.rs')].find(existsSync);
  return [...uses.flatMap(expand), ...(text.match(/\bcrate(::\w+)+/g) ?? [])].flatMap((path) => {
    let [module, found] = [own];
    for (const step of path.split('::')) {
      module = { crate: top, super: dirname(module) }[step] ?? join(module, step);
      if (module !== top && !fileOf(module)) break;
      found = module === top ? join(top, 'lib.rs') : fileOf(module);
    }
    return found ?? [];
  });
}

/** The same for TypeScript, types and dynamic imports included. */
function typeScriptImports(file) {
  const paths = Array.from(read(file).matchAll(/(?:from |import\()'(\..*)\.js'/g), ([, path]) =>
    join(dirname(file), `${path}.ts`),
  );
  return paths.filter((path) => !path.includes('generated'));
}

for (const [tree, importsOf] of Object.entries({
  src: rustImports,
  'bindings/src': rustImports,
  'pkg-template': typeScriptImports,
})) {
  const top = join(root, tree);
  const files = readdirSync(top, { recursive: true }).filter((file) => /^(?!generated).*\.(rs|ts)$/.test(file));
  const graph = new Map(
    files.map((file) => [file, importsOf(join(top, file), top).map((path) => relative(top, path))]),
  );
  const partOf = (file) => file.split('/')[0];

  test(`in ${tree}, the manual lists every part, and no import runs upward or sideways`, () => {
    const layers = layersOf(tree);
    const layerOf = (file) => layers.findIndex((layer) => layer.includes(partOf(file)));
    assert.deepEqual(new Set(layers.flat()), new Set(files.map(partOf)));
    assert.ok([...graph.values()].flat().length > 2 * files.length);
    // Single files on one layer may use each other. Folders may not.
    const isAllowed = (from, to) =>
      layerOf(to) > layerOf(from) ||
      partOf(to) === partOf(from) ||
      (layerOf(to) === layerOf(from) && !(from + to).includes('/'));
    const wrong = [...graph].flatMap(([from, all]) =>
      all.filter((to) => !isAllowed(from, to)).map((to) => `${from} -> ${to}`),
    );
    assert.deepEqual(wrong, []);
  });

  test(`in ${tree}, no import runs in a circle`, () => {
    const cleared = new Set();
    const visit = (file, path) => {
      assert.ok(!path.includes(file), [...path, file].join(' -> '));
      if (!cleared.has(file)) for (const next of graph.get(file)) if (next !== file) visit(next, [...path, file]);
      cleared.add(file);
    };
    for (const file of files) visit(file, []);
  });
}

test('with its default features, the crate needs nothing of JavaScript', () => {
  const tree = ['tree', '--locked', '--package=tensorprep', '--target=all', '--edges=no-dev', '--prefix=none'];
  const crates = execFileSync('cargo', tree, { cwd: root, encoding: 'utf8' }).match(/^\S+/gm);
  assert.ok(crates.includes('ndarray'));
  assert.deepEqual(
    crates.filter((name) => /^(wasm-bindgen|js-sys|web-sys)/.test(name)),
    [],
  );
  // Without those, it could only import from its host by hand.
  const files = readdirSync(join(root, 'src'), { recursive: true }).filter((file) => file.endsWith('.rs'));
  assert.deepEqual(
    files.filter((file) => /\bextern\s*("\w+"\s*)?\{/.test(read(join(root, 'src', file)))),
    [],
  );
});
