// Runs the suites and prints their rows. A suite is a module under suites/ whose `run(tools)` gives rows like those of
// `race`, ours first in each workload. It runs in Node, and `tools.inBrowser` runs a module under pages/ for it.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { root } from '../scripts/shell.mjs';
import { chromium, firefox } from '../tests/support/engines.mjs';
import { serve } from '../tests/support/server.mjs';
import { buildCommit, runAgainst } from './against.mjs';
import { median } from './race.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { against: { type: 'string' }, firefox: { type: 'boolean' }, runs: { type: 'string', default: '1' } },
});
// Isolation gives `performance.now` its finest steps.
const isolated = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };
const server = await serve(root, isolated);
const versions = new Set([`Node ${process.versions.node}`]);

/** Bundles a page with its peers, for the package in the folder `pkg`, and gives its URL. */
async function bundle(page, pkg) {
  const file = `/test-output/bench/${pkg === 'pkg' ? '' : 'earlier-'}${page}`;
  const entries = {
    tensorprep: 'index.js',
    'tensorprep/webgpu': 'webgpu/index.js',
    'tensorprep/transformers': 'transformers/index.js',
    'tensorprep/media': 'media/index.js',
    'tensorprep/audio': 'audio/index.js',
  };
  const resolve = ({ path }) => ({ path: pkg === 'pkg' ? path : `/${pkg}/${entries[path]}`, external: true });
  await build({
    entryPoints: [join(root, 'bench/pages', page)],
    outfile: join(root, file),
    nodePaths: [join(root, 'tests/peers/node_modules')],
    external: ['mediabunny', 'fs', 'path', 'crypto', 'worker_threads', 'perf_hooks', 'os'],
    plugins: [{ name: 'package', setup: ({ onResolve }) => onResolve({ filter: /^tensorprep/ }, resolve) }],
    bundle: true,
    format: 'esm',
    logLevel: 'error',
  });
  return file;
}

/** Calls a page's `run(argument)` in a new browser. With two `builds`, it runs on both, and they are compared. */
async function inBrowser(builds, page, argument, flags = []) {
  const runs = [];
  for (const [name, pkg] of Object.entries(builds)) {
    const run = `import('${await bundle(page, pkg)}').then((page) => page.run(${JSON.stringify(argument)}))`;
    runs.push({ run, member: `${JSON.stringify(name)}: () => ${run}` });
  }
  const twins = runs.map(({ member }) => member).join();
  const run = runs.length > 1 ? `import('/bench/race.mjs').then(({ compare }) => compare({ ${twins} }))` : runs[0].run;
  const browser = await (values.firefox ? firefox() : chromium(flags));
  try {
    versions.add(browser.version);
    await browser.goto(`${server.url}/blank`);
    return JSON.parse(await browser.evaluate(`${run}.then(JSON.stringify)`));
  } finally {
    await browser.close();
  }
}

/** What a suite is given to run on `builds`, which are package folders by name. */
function toolsFor(builds) {
  return {
    inBrowser: (...args) => inBrowser(builds, ...args),
    entry: pathToFileURL(join(root, Object.values(builds)[0], 'index.js')).href,
    firefox: values.firefox,
    withoutPeers: Boolean(values.against),
  };
}

/** Prints the medians over `runs`. Each ratio is taken within one run first. */
function print(runs) {
  const lines = runs[0].map(({ workload, name, note }, index) => {
    const ours = runs[0].findIndex((row) => row.workload === workload);
    const ms = median(runs.map((rows) => rows[index].ms));
    const ratio = median(runs.map((rows) => rows[ours].ms / rows[index].ms));
    return [ours === index ? workload : '', name, ms.toFixed(2), ours === index ? '' : ratio.toFixed(3), note ?? ''];
  });
  lines.unshift(['Workload', 'Contender', 'ms', 'Ours / this', 'Note'], Array(5).fill('---'));
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  for (const line of lines) console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`);
}

const all = readdirSync(new URL('suites', import.meta.url)).map((file) => file.replace('.mjs', ''));
const builds = {
  tensorprep: 'pkg',
  ...(values.against && { [`commit ${values.against}`]: buildCommit(values.against) }),
};
const runOnce = (suite) => (values.against ? runAgainst(suite, builds, toolsFor) : suite.run(toolsFor(builds)));
try {
  for (const name of positionals.length ? positionals : all) {
    const suite = await import(`./suites/${name}.mjs`);
    const runs = [];
    while (runs.length < Number(values.runs)) runs.push(await runOnce(suite));
    if (runs[0].length === 0) continue;
    console.log(`\n## ${name}\n`);
    print(runs);
  }
  console.log(`\n${[...versions].join(', ')}; ${cpus().length} cores of ${cpus()[0].model}`);
} finally {
  server.close();
}
