// Turns the manual's snippets and the reference's examples into programs that check the results that they show.
import { transformSync } from 'esbuild';

/** Goes before each snippet. A typed array is shown as its elements, and a loop's result is that of its first turn. */
const CHECKER = `
  const checked = new Set();
  function shows(line, actual, expected, isRounded) {
    const values = actual.flatMap((value) => (ArrayBuffer.isView(value) ? [...value] : [value]));
    if (!checked.has(line)) deepEqual(isRounded ? values.map((value) => Number(value.toFixed(4))) : values, expected);
    checked.add(line);
  }`;

/**
 * Makes each `console.log(…); // result` a check of that result, which may start with "first" or "about". The module
 * exports the number of its checks as `checks`. `comparer` is a statement that declares `deepEqual`.
 */
export function withChecks(snippet, comparer = "import { deepEqual } from 'node:assert/strict';") {
  let count = 0;
  const check = (_, values, word, shown) => `shows(${count++}, [${values}], [${shown}], ${word === 'about '});`;
  const checked = snippet.replace(/console\.log\((.*)\); \/\/ (first |about )?(.*)/g, check);
  return `${comparer}${CHECKER}\n${checked}\ndeepEqual(checked.size, ${count});\nexport const checks = ${count};`;
}

/**
 * The examples of the reference's items. Each `source` is a TypeScript module, with the imports and the `init` that the
 * example takes as given. One that `loads` the wasm calls `init` itself, and so proves that only in a fresh process.
 */
export function examplesOf(items) {
  const exported = items.filter(({ entries }) => entries.length > 0);
  return items.flatMap((item) =>
    [item, ...item.members].flatMap((part) =>
      part.examples.map(({ code, needsBrowser }) => {
        const loads = code.includes('await init(');
        // The entry for sound has no `init`.
        const body = loads || code.includes("'tensorprep/audio'") ? code : `await init();\n${code}`;
        const imports = /^import .* from 'tensorprep/m.test(code) ? [] : importsFor(body, exported);
        const name = part === item ? item.name : `${item.name}.${part.name}`;
        const title = item.folder ? name : `${name} of ${item.entries[0]}`;
        return { title, source: [...imports, body].join('\n'), needsBrowser, loads };
      }),
    ),
  );
}

/** Imports each name that the code has from the first entry that exports it. */
function importsFor(code, exported) {
  return [...new Set(code.match(/\w+/g))].flatMap((word) => {
    const item = exported.find(({ name }) => name === word);
    return item ? [`import { ${word} } from '${item.entries[0]}';`] : [];
  });
}

/** An example as JavaScript that checks its results. */
export function compile({ source }, comparer) {
  return transformSync(withChecks(source, comparer), { loader: 'ts', target: 'es2022' }).code;
}

/** A URL from which a module's code can be imported. */
export const urlOf = (code) => `data:text/javascript;base64,${Buffer.from(code).toString('base64')}`;
