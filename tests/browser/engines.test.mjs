// Every page under pages/, in every engine. ENGINE=firefox and PAGE=sources narrow that.
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { engines } from '../support/engines.mjs';
import { runPages } from '../support/pages.mjs';

const pages = readdirSync(new URL('pages', import.meta.url)).map((file) => `pages/${file}`);

for (const name of process.env.ENGINE?.split(',') ?? Object.keys(engines)) {
  test(name, (t) => runPages(t, name, engines[name], pages));
}
