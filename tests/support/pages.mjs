// Runs test pages. A page is a module that exports `tests`: async functions by name. Each gets the engine's name,
// and the URL of a second origin that serves the same files without allowing cross-origin reads.
import { serve } from './server.mjs';

/** Runs each test of `pages` in one browser, as subtests of `t`. What a test returns is printed. */
export async function runPages(t, name, launch, pages) {
  const [server, foreign] = [await serve(), await serve()];
  t.after(() => [server, foreign].forEach((each) => each.close()));
  const browser = await launch();
  t.after(() => browser.close());
  t.diagnostic(browser.version);
  // A browser that has stopped answering would make each later test wait out its own timeout.
  let lost = false;
  for (const page of pages.filter((path) => path.includes(process.env.PAGE ?? ''))) {
    await browser.goto(`${server.url}/blank`);
    const withTests = (code) =>
      browser.evaluate(`import('/tests/browser/${page}').then(async ({ tests }) => ({ value: await ${code} }))
        .catch((error) => ({ error: error + '\\n' + error.stack })).then(JSON.stringify)`);
    const call = async (code) => {
      lost = true;
      const { value, error } = JSON.parse(await withTests(code));
      lost = false;
      if (error) throw new Error(error);
      return value;
    };
    for (const title of await call('Object.keys(tests)')) {
      await t.test(title, async (subtest) => {
        const note = await call(`tests[${JSON.stringify(title)}]('${name}', '${foreign.url}')`);
        if (note) subtest.diagnostic(note);
      });
      if (lost) throw new Error(`${name} stopped answering in "${title}"`);
    }
  }
}
