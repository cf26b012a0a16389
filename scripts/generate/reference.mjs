// Writes docs/reference.md from the package's types and their comments: `npm run reference`, after a build.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { findGaps, readItems } from './reference-items.mjs';
import { root, run } from '../shell.mjs';
import { needPackages } from '../setup/toolchain.mjs';

/** @import { Example, Field, Item, Part } from './reference-items.mjs' */

export const PAGE = join(root, 'docs/reference.md');

/** The sections in order, and the folders of `pkg/` whose exports each has. */
const AREAS = Object.entries({
  'Loading, tensors and errors': ['entries', 'runtime'],
  'Frames and images': ['frames', 'sources'],
  'Live input': ['live'],
  'Outputs, detections and shapes': ['outputs'],
  'Model configs': ['configs'],
  'Hugging Face processors': ['transformers'],
  'Scalers and batch norm': ['scaling'],
  'Video clips': ['augment/clips'],
  'Video and sound files': ['media'],
  Sound: ['audio'],
  Tiles: ['tiles'],
  'Images with labels': ['augment/samples'],
  Batches: ['batches'],
  WebGPU: ['webgpu'],
});
const HELPERS = 'Helper types';
const KIND_ORDER = ['Class', 'Function', 'Constant', 'Interface', 'Type'];

const INTRODUCTION = `# Reference

Every export, with its types and an example. [The API guide](api.md) has the rules that they share. This page is written
by \`npm run reference\` from the comments in \`pkg-template/\`, so make changes there.

The examples leave out imports from this package, and \`await init()\`. The tests type-check and run each one, and check
the result that follows each \`console.log\`. A typed array is shown as its elements, "about" means rounded to four
places, and "first" is a loop's first turn. Those for a browser may use a \`video\` element that has loaded, a
\`canvas\`, a \`file\` that holds a photo, and a WebGPU \`device\`. \`video.mp4\` has 24 frames of 64x48 at 10 a second, and \`sound.wav\` is stereo at 8 kHz.`;

/** @param {string} text */
const code = (text) => `\`${text}\``;
/** @param {string} text */
const block = (text) => `\`\`\`ts\n${text.trim()}\n\`\`\``;
/** @param {string} text @param {string} heading */
const link = (text, heading) =>
  `[${text}](#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-')})`;

/** Each entry has an `init` of its own. @param {Item} item */
const labelOf = ({ name, folder, entries }) => code(name) + (folder === 'entries' ? ` of ${code(entries[0])}` : '');
/** The kind keeps the anchors of `normalize` and `Normalize` apart. @param {Item} item */
const headingOf = (item) => `${item.kind} ${labelOf(item)}`;
/** @param {Item[]} items */
const linksTo = (items) => items.map((item) => link(labelOf(item), headingOf(item))).join(', ');

/** @param {Item} item */
function areaOf({ name, folder, entries }) {
  const area = entries.length
    ? AREAS.find(([, folders]) => folders.some((each) => folder.startsWith(each)))?.[0]
    : HELPERS;
  if (!area) throw new Error(`${name} is in pkg/${folder}, which AREAS lacks`);
  return area;
}

/** @param {Example[]} examples */
function showExamples(examples) {
  return examples.flatMap((example) => [
    `Example${example.needsBrowser ? ', in a browser' : ''}:`,
    block(example.code),
  ]);
}

/** @param {Field[]} fields */
function showFields(fields) {
  /** @param {string} text */
  const cell = (text) => text.replaceAll('\n', ' ').replaceAll('|', '\\|');
  const rows = fields.map(({ name, type, doc }) => [code(name), code(type), doc].map(cell).join(' | '));
  const lines = ['Field | Type | Meaning', '--- | --- | ---', ...rows].map((row) => `| ${row} |`);
  return rows.length ? [lines.join('\n')] : [];
}

/** The compiler spreads every object type over several lines, which this undoes. @param {string} declaration */
async function tidy(declaration) {
  return format(declaration, { ...(await resolveConfig(PAGE)), parser: 'typescript', objectWrap: 'collapse' });
}

/** @param {Item} owner @param {Part} member */
async function showMember(owner, { name, declaration, doc, examples }) {
  // Prettier reads a member only inside a class.
  const inClass = await tidy(`declare class C {\n${declaration}\n}`);
  const signature = inClass.split('\n').slice(1, -2).join('\n').replace(/^ {2}/gm, '');
  const title = name === 'constructor' ? `new ${owner.name}` : `${owner.name}${name[0] === '[' ? '' : '.'}${name}`;
  return [`#### ${code(title)}`, doc, block(signature), ...showExamples(examples)];
}

/** @param {Item} item */
async function showItem(item) {
  const members = await Promise.all(item.members.map((member) => showMember(item, member)));
  const isHeadOnly = item.kind === 'Class' || item.kind === 'Interface';
  const exported = item.entries.length ? `Exported by ${item.entries.map(code).join(', ')}.` : '';
  const mentions = item.mentions.length ? `It uses ${linksTo(item.mentions)}.` : '';
  return [
    `### ${headingOf(item)}`,
    item.doc,
    block(isHeadOnly ? item.declaration : await tidy(item.declaration)),
    ...showFields(item.fields),
    `${exported} ${mentions}`.trim(),
    ...showExamples(item.examples),
    ...members.flat(),
  ];
}

/** The text of the page. It throws if an export lacks a comment or an example. @param {Item[]} items */
export async function render(items) {
  const gaps = findGaps(items);
  if (gaps.length) throw new Error(`the reference is incomplete:\n${gaps.join('\n')}`);
  const sorted = items.toSorted(
    (a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind) || a.name.localeCompare(b.name, 'en'),
  );
  const titles = [...AREAS.map(([title]) => title), HELPERS];
  const itemsIn = (/** @type {string} */ title) => sorted.filter((item) => areaOf(item) === title);
  const contents = titles.map((title) => `- **${link(title, title)}:** ${linksTo(itemsIn(title))}`);
  const parts = [INTRODUCTION, contents.join('\n')];
  for (const title of titles) {
    parts.push(`## ${title}`);
    if (title === HELPERS) parts.push('The declarations above name these, but no entry exports them.');
    for (const item of itemsIn(title)) parts.push(...(await showItem(item)));
  }
  return format(parts.filter(Boolean).join('\n\n'), { ...(await resolveConfig(PAGE)), filepath: PAGE });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  needPackages();
  // Brings the declarations up to date with the comments, without building the wasm again.
  run('tsc', ['--project', '.']);
  writeFileSync(PAGE, await render(readItems()));
}
