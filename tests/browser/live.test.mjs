// The live loops in every engine. ENGINE=firefox and PAGE=sound narrow that.
import { test } from 'node:test';
import { engines } from '../support/engines.mjs';
import { runPages } from '../support/pages.mjs';

for (const name of process.env.ENGINE?.split(',') ?? Object.keys(engines)) {
  test(name, (t) => runPages(t, name, engines[name], ['live/frames.mjs', 'live/sound.mjs']));
}
