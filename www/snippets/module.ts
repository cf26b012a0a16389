// The shape of all the code that the page shows: a module whose function `run` says what it takes.

export interface Snippet {
  /** Names, by the module that they come from. */
  imports: Record<string, string[]>;
  /** What is done once. */
  setUp: string[];
  /** What each argument of `run` is. */
  inputs: Record<string, string>;
  /** If it yields, `run` is a generator. */
  body: string[];
}

export function moduleOf({ imports, setUp, inputs, body }: Snippet): string {
  const star = body.some((line) => /^\s*yield /.test(line)) ? '*' : '';
  return [
    ...Object.entries(imports).map(
      ([from, names]) => `import { ${names.toSorted((a, b) => a.localeCompare(b)).join(', ')} } from '${from}';`,
    ),
    '',
    ...setUp,
    '',
    ...Object.entries(inputs).map(([name, meaning]) => `// ${name}: ${meaning}`),
    `export async function${star} run(${Object.keys(inputs).join(', ')}) {`,
    ...body.map((line) => line.replace(/^(?=.)/gm, '  ')),
    '}',
  ].join('\n');
}
