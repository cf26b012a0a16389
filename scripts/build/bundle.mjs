// Bundles the entries into pkg/, with their wasms inlined, and again into pkg/workerd/, where they import them.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'rolldown';
import { root, stop } from '../shell.mjs';

/**
 * The file of `pkg/` that each of `pkg-template/entries` becomes, and the wasms of `runtime/core.ts` that it may call.
 * Its users must have loaded those by an `init`.
 */
const ENTRIES = {
  index: { out: 'index', mayCall: ['coreWasm', 'framesWasm'] },
  slim: { out: 'slim', mayCall: ['coreWasm', 'framesWasm'] },
  frames: { out: 'frames', mayCall: ['framesWasm'] },
  webgpu: { out: 'webgpu/index', mayCall: ['framesWasm'] },
  transformers: { out: 'transformers/index', mayCall: ['framesWasm'] },
  media: { out: 'media/index', mayCall: ['framesWasm'] },
  audio: { out: 'audio/index', mayCall: [] },
};

/** @type {import('rolldown').InputOptions} */
const INPUT = {
  cwd: root,
  external: ['mediabunny', /^\.\.\/\w+\.wasm$/],
  moduleTypes: { '.wasm': 'base64', '.gz': 'base64' },
  transform: { target: 'es2022' },
};

/** @type {import('rolldown').OutputOptions} */
const OUTPUT = {
  sourcemap: true,
  chunkFileNames: 'chunk-[hash].js',
  // Only comments go. Names stay for stack traces, and line breaks because Node prints the line of an uncaught error.
  minify: { compress: false, mangle: false, codegen: { removeWhitespace: false } },
  comments: { jsdoc: false },
  // Shared code goes into chunks, so all entries have one runtime. A page with no bundler fetches each, so they are few.
  codeSplitting: { groups: [{ name: 'shared', minShareCount: 3 }] },
};

/** workerd compiles no wasm from bytes. It imports a file as a compiled module. @type {import('rolldown').Plugin} */
const importWasmFiles = {
  name: 'import-wasm-files',
  load(path) {
    if (!path.endsWith('-binary.js')) return null;
    const name = basename(path, '-binary.js');
    return `import wasm from '../${name}.wasm'; export default { name: '${name}', read: () => wasm };`;
  },
};

const sourceOf = (/** @type {string} */ name) => `pkg-template/entries/${name}.ts`;

export async function bundleEntries() {
  const entries = Object.entries(ENTRIES);
  for (const [name, { out, mayCall }] of entries) {
    await checkWasmCalls(name, mayCall);
    const types = `export * from '${out.includes('/') ? '..' : '.'}/entries/${name}.js';\n`;
    writeFileSync(join(root, `pkg/${out}.d.ts`), types);
  }
  const input = Object.fromEntries(entries.map(([name, { out }]) => [out, sourceOf(name)]));
  await build({ ...INPUT, input, output: { ...OUTPUT, dir: 'pkg' } });
  const forWorkerd = {
    input: Object.keys(ENTRIES).map(sourceOf),
    plugins: [importWasmFiles],
    makeAbsoluteExternalsRelative: false,
  };
  await build({ ...INPUT, ...forWorkerd, output: { ...OUTPUT, dir: 'pkg/workerd' } });
}

/** Looks at what tree shaking leaves of one entry. @param {string} name @param {string[]} mayCall */
async function checkWasmCalls(name, mayCall) {
  const { output } = await build({ ...INPUT, input: sourceOf(name), write: false, output: { comments: false } });
  const code = output.map((file) => (file.type === 'chunk' ? file.code : '')).join('\n');
  const wrong = code.match(/\b(core|frames)Wasm\b/g)?.find((wasm) => !mayCall.includes(wasm));
  if (wrong) stop(`${sourceOf(name)} reaches code that calls ${wrong}, which its users may not have loaded`);
}
