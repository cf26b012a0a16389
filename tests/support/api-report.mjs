// What each entry exports, and the declarations that those names need. It says nothing of the files that they are in.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../../scripts/shell.mjs';

const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const ENTRIES = Object.entries(manifest.exports).flatMap(([entry, { default: file }]) => (file ? [[entry, file]] : []));

const read = (file) => readFileSync(file.replace(/js$/, 'd.ts'), 'utf8').replace(/^ *\/\*\*.*?\*\/\n/gms, '');
const statementsOf = (file) => read(file).split(/^(?=[a-z])/m);
const declaredName = (statement) =>
  /^(?:export )?(?:declare )?(?:abstract )?(?:class|const|function|interface|type) (\w+)/.exec(statement)?.[1];

function exportedNames(file) {
  return statementsOf(file).flatMap((statement) => {
    const [, everythingOf] = /^export \* from '(.*)'/.exec(statement) ?? [];
    if (everythingOf) return exportedNames(join(dirname(file), everythingOf));
    const [, list] = /^export (?:type )?\{(.*)\}/.exec(statement) ?? [];
    if (list !== undefined) return list.match(/\w+(?=,| $)/g) ?? [];
    return statement.startsWith('export') ? [declaredName(statement)] : [];
  });
}

/** Every declaration in the files that the entries reach. */
function allDeclarations() {
  const files = new Set(ENTRIES.map(([, file]) => join(root, file)));
  for (const file of files) {
    for (const [, path] of read(file).matchAll(/(?:from |import\()['"](\..*?)['"]/g))
      files.add(join(dirname(file), path));
  }
  const declarations = [...files].flatMap(statementsOf).filter(declaredName);
  return declarations.map((text) => text.replace(/^(export )?(declare )?/, '').replace(/import\(".*?"\)\./g, ''));
}

export function report() {
  const exported = ENTRIES.map(([entry, file]) => [entry, exportedNames(join(root, file)).sort()]);
  const [all, needed, used] = [allDeclarations(), new Set(exported.flatMap(([, names]) => names)), []];
  for (const name of needed) {
    for (const declaration of all.filter((each) => declaredName(each) === name)) {
      used.push(`${name} ${declaration}`);
      // A name that is followed by a colon or a bracket is a member's or a parameter's.
      for (const word of declaration.match(/\b\w+\b(?!\??[:(])/g)) needed.add(word);
    }
  }
  const lists = exported.map(([entry, names]) => `// '${entry}' exports\n${names.join('\n')}\n\n`);
  return [...lists, ...used.sort().map((line) => line.replace(/^\w+ /, ''))].join('');
}
