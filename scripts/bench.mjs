// `npm run bench [-- suite...] [--firefox] [--runs=3] [--against=commit]`: builds, then times us beside our peers,
// or beside an earlier build.
import { needBrowsers } from './setup/browsers.mjs';
import { run } from './shell.mjs';
import { needPeers } from './setup/toolchain.mjs';

run('node', ['scripts/build/package.mjs']);
needPeers();
needBrowsers(process.argv.includes('--firefox') ? 'firefox' : 'chromium');
run('node', ['bench/run.mjs', ...process.argv.slice(2)], { stdio: 'inherit' });
