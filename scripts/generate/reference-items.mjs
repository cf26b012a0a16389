// Reads what the package exports, with its comments and examples, from the declarations in `pkg/`.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { root } from '../shell.mjs';
import { needPeers } from '../setup/toolchain.mjs';

/** @import * as TS from '../../tests/peers/node_modules/typescript/lib/typescript.js' */

/** @typedef {{ code: string, needsBrowser: boolean }} Example */
/** @typedef {{ name: string, type: string, doc: string }} Field */
/** @typedef {{ name: string, declaration: string, doc: string, examples: Example[] }} Part */
/**
 * @typedef {object} Details
 * @property {string} kind Such as 'Class'.
 * @property {string} folder The folder of `pkg/` that declares it.
 * @property {string[]} entries The entries that export it. A helper type has none.
 * @property {Field[]} fields Those of an interface or a class, with the inherited ones.
 * @property {Part[]} members The methods and accessors of a class.
 * @property {Item[]} mentions The package's other types that its declaration names.
 */
/** @typedef {Part & Details} Item */

needPeers();
/** TypeScript 5.9, because version 7 has no API for JavaScript. @type {typeof TS} */
export const ts = createRequire(join(root, 'tests/peers/package.json'))('typescript');

/** @type {TS.CompilerOptions} */
export const COMPILER_OPTIONS = {
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext,
  lib: ['lib.es2023.d.ts', 'lib.dom.d.ts'],
  types: [],
  strict: true,
  skipLibCheck: true,
};

const KINDS = new Map([
  [ts.SyntaxKind.ClassDeclaration, 'Class'],
  [ts.SyntaxKind.FunctionDeclaration, 'Function'],
  [ts.SyntaxKind.VariableDeclaration, 'Constant'],
  [ts.SyntaxKind.InterfaceDeclaration, 'Interface'],
  [ts.SyntaxKind.TypeAliasDeclaration, 'Type'],
]);

/** @param {TS.Node} node */
const statementOf = (node) => (ts.isVariableDeclaration(node) ? node.parent.parent : node);
/** @param {TS.Node} node */
const textOf = (node) =>
  statementOf(node)
    .getText()
    .replace(/^(export )?(declare )?/, '');
/** @param {string} type */
const oneLine = (type) => type.trim().replace(/\s+/g, ' ').replaceAll('; }', ' }').replaceAll('"', "'");
/** @param {TS.Node} node */
const pathOf = (node) => relative(join(root, 'pkg'), node.getSourceFile().fileName).split(/[/\\]/);

/** @param {TS.Node} node */
function commentOf(node) {
  const comment = ts.getJSDocCommentsAndTags(node).findLast(ts.isJSDoc)?.getText() ?? '';
  const [doc, ...tags] = comment
    .slice('/**'.length, -'*/'.length)
    .replace(/^ *\* ?/gm, '')
    .split(/^@example$/m);
  const examples = tags.map((tag) => {
    const [, browser, code] = /^```ts( browser)?\n(.*?)^```/ms.exec(tag) ?? [];
    if (!code) throw new Error(`an example of \`${textOf(node).split('\n')[0]}\` has no fenced ts block`);
    return { code, needsBrowser: Boolean(browser) };
  });
  return { doc: doc.trim(), examples };
}

/** One name, with all its overloads or both its accessors. @param {string} name @param {TS.Node[]} nodes */
function partOf(name, nodes) {
  return { name, declaration: nodes.map(textOf).join('\n'), ...commentOf(nodes[0]) };
}

/** @param {TS.Node} node @returns {node is TS.PropertySignature | TS.PropertyDeclaration | TS.MethodSignature} */
function isField(node) {
  if (ts.isPropertyDeclaration(node)) return ts.isIdentifier(node.name);
  return ts.isPropertySignature(node) || ts.isMethodSignature(node);
}

/** @param {TS.PropertySignature | TS.PropertyDeclaration | TS.MethodSignature} node @returns {Field} */
function fieldOf(node) {
  const isReadonly = ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Readonly;
  const name = `${isReadonly ? 'readonly ' : ''}${node.name.getText()}${node.questionToken ? '?' : ''}`;
  const type = ts.isMethodSignature(node)
    ? `(${node.parameters.map(textOf).join(', ')}) => ${node.type?.getText()}`
    : ((ts.isPropertyDeclaration(node) ? (node.type ?? node.initializer) : node.type)?.getText() ?? '');
  return { name, type: oneLine(type), doc: commentOf(node).doc };
}

/** The first line of a class or an interface. @param {TS.ClassDeclaration | TS.InterfaceDeclaration} node */
function headOf(node) {
  const head = node.getSourceFile().text.slice(node.getStart(), node.members.pos - 1);
  return oneLine(head.replace(/^(export )?(declare )?/, ''));
}

/** An override with no comment is left to its base class. @param {TS.ClassDeclaration} node @param {TS.Type} type */
function membersOf(node, type) {
  const inherited = type.getBaseTypes()?.flatMap((base) => base.getProperties().map(({ name }) => name)) ?? [];
  /** @param {TS.ClassElement} member */
  const nameOf = (member) => (ts.isConstructorDeclaration(member) ? 'constructor' : (member.name?.getText() ?? ''));
  const members = node.members.filter((member) => !isField(member) && !/^(#|private |protected )/.test(textOf(member)));
  return [...new Set(members.map(nameOf))]
    .map((name) =>
      partOf(
        name,
        members.filter((member) => nameOf(member) === name),
      ),
    )
    .filter(({ name, doc }) => doc || !inherited.includes(name));
}

/** Every export of every entry, and then the helper types that those name. @returns {Item[]} */
export function readItems() {
  /** @type {{ name: string, exports: Record<string, string | { types: string }> }} */
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const entries = Object.entries(manifest.exports).flatMap(([path, files]) =>
    typeof files === 'string' ? [] : [[manifest.name + path.slice(1), join(root, files.types)]],
  );
  const program = ts.createProgram({ rootNames: entries.map(([, file]) => file), options: COMPILER_OPTIONS });
  const checker = program.getTypeChecker();
  /** @type {Map<TS.Symbol, Item>} */
  const items = new Map();

  /** Nothing for what is not a top-level declaration of ours. @param {TS.Symbol | undefined} found */
  function itemOf(found) {
    const symbol = found && found.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(found) : found;
    const nodes = symbol?.declarations ?? [];
    const [node, kind] = [nodes[0], KINDS.get(nodes[0]?.kind)];
    if (!symbol || !kind || pathOf(node)[0] === '..') return undefined;
    if (items.has(symbol)) return items.get(symbol);

    const folder = pathOf(node).slice(0, -1).join('/');
    /** @type {Item} */
    const item = { ...partOf(symbol.name, nodes), kind, folder, entries: [], fields: [], members: [], mentions: [] };
    items.set(symbol, item);
    if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)) {
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      const properties = type.getProperties().flatMap(({ declarations }) => declarations?.slice(0, 1) ?? []);
      const fields = properties.filter(isField).filter((field) => pathOf(field)[0] !== '..');
      Object.assign(item, { declaration: headOf(node), fields: fields.map(fieldOf) });
      if (ts.isClassDeclaration(node)) item.members = membersOf(node, type);
      for (const field of fields) findMentions(field, item);
    }
    for (const each of nodes) findMentions(each, item);
    return item;
  }

  /** @param {TS.Node} node @param {Item} item */
  function findMentions(node, item) {
    const other = ts.isIdentifier(node) ? itemOf(checker.getSymbolAtLocation(node)) : undefined;
    if (other && other !== item && !item.mentions.includes(other)) item.mentions.push(other);
    node.forEachChild((child) => findMentions(child, item));
  }

  for (const [entry, file] of entries) {
    const source = program.getSourceFile(file);
    const module = source && checker.getSymbolAtLocation(source);
    if (!module) throw new Error(`${relative(root, file)} is missing; run \`npm run build\``);
    for (const symbol of checker.getExportsOfModule(module)) {
      const item = itemOf(symbol);
      if (!item) throw new Error(`the reference has no section for the kind of ${entry}'s ${symbol.name}`);
      item.entries.push(entry);
    }
  }
  return [...items.values()];
}

/** What lacks a comment or an example. A constructor is shown by its class's example. @param {Item[]} items */
export function findGaps(items) {
  /** @param {string} name @param {Part} part @param {boolean} needsExample */
  const gapsOf = (name, { doc, examples }, needsExample) => [
    ...(doc ? [] : [`${name} has no doc comment`]),
    ...(needsExample && examples.length === 0 ? [`${name} has no example`] : []),
  ];
  return items.flatMap((item) => [
    ...gapsOf(item.name, item, item.entries.length > 0),
    ...item.members
      .filter(({ name }) => name !== 'constructor')
      .flatMap((member) => gapsOf(`${item.name}.${member.name}`, member, true)),
  ]);
}
