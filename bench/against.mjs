// `--against=<commit>`: our own rows beside the same rows on an earlier build, in place of the peers.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { output, root, run, stop } from '../scripts/shell.mjs';
import { compare, median } from './race.mjs';

/** How often a suite that needs a new process or browser for each time runs on either build. */
const TURNS = 7;

/** Builds a commit, once, and gives the folder of its package, from the root. */
export function buildCommit(commit) {
  const hash = output('git', ['rev-parse', '--short', `${commit}^{commit}`]) || stop(`there is no commit '${commit}'`);
  const folder = `test-output/bench/${hash}`;
  const cwd = join(root, folder);
  if (!existsSync(join(cwd, 'package.json'))) {
    mkdirSync(cwd, { recursive: true });
    execFileSync('tar', ['-x'], {
      cwd,
      input: execFileSync('git', ['archive', hash], { cwd: root, maxBuffer: Infinity }),
    });
    symlinkSync(join(root, 'node_modules'), join(cwd, 'node_modules'));
  }
  if (!existsSync(join(cwd, 'pkg/index.js'))) run('npm', ['run', 'build'], { cwd });
  return `${folder}/pkg`;
}

/** The rows of a suite on `builds`, which are package folders by name. `toolsFor` gives the tools for some of them. */
export async function runAgainst(suite, builds, toolsFor) {
  const each = Object.entries(builds).map(([name, pkg]) => [name, () => suite.run(toolsFor({ [name]: pkg }))]);
  if (suite.racesInNode) return compare(Object.fromEntries(each));
  if (!suite.startsAfresh) return suite.run(toolsFor(builds));

  const results = each.map(() => []);
  for (let turn = 0; turn < TURNS; turn++) {
    for (const index of turn % 2 ? [1, 0] : [0, 1]) results[index].push(await each[index][1]());
  }
  return results[0][0].flatMap(({ workload, name: row }, index) =>
    each.map(([name], build) => ({
      workload: `${workload}: ${row}`,
      name,
      ms: median(results[build].map((rows) => rows[index].ms)),
    })),
  );
}
