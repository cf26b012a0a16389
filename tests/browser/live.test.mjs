// The live loops in every engine. ENGINE=firefox and PAGE=sound narrow that.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FAKE_CAMERA, chromium, engines, firefox } from '../support/engines.mjs';
import { runPages } from '../support/pages.mjs';
import { serve } from '../support/server.mjs';

const names = process.env.ENGINE?.split(',') ?? Object.keys(engines);
const STRICT = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

/** Browsers that slow a hidden tab down as users' do. Puppeteer turns that off, and WebKit's driver cannot hide a page. */
const THROTTLED = {
  chromium: () =>
    chromium(FAKE_CAMERA, {
      ignoreDefaultArgs: ['--disable-background-timer-throttling', '--disable-renderer-backgrounding'],
    }),
  firefox: () =>
    firefox({
      'dom.min_background_timeout_value': 1000,
      'dom.min_background_timeout_value_without_budget_throttling': 1000,
    }),
};

/** Opens a page under a policy, and gives a function that calls `live/turns.mjs` there. */
async function openUnder(t, browser, policy) {
  const server = await serve(undefined, policy && { 'content-security-policy': policy });
  t.after(() => server.close());
  await browser.goto(`${server.url}/blank`);
  return (call) => browser.evaluate(`import('/tests/browser/live/turns.mjs').then((turns) => turns.${call})`);
}

async function launched(t, launch) {
  const browser = await launch();
  t.after(() => browser.close());
  return browser;
}

for (const name of names) {
  test(name, (t) => runPages(t, name, engines[name], ['live/frames.mjs', 'live/sound.mjs']));

  test(`${name}, under a content security policy`, async (t) => {
    const browser = await launched(t, engines[name]);
    const strictly = await openUnder(t, browser, STRICT);
    assert.deepEqual(await strictly('frameRates(10)'), [10, 10, 10]);
    const withoutBlobs = name === 'chromium' ? /^heard$/ : /^unsupported: .*worklet.* blob: in the script-src/;
    assert.match(await strictly('listen()'), withoutBlobs);
    assert.equal(await (await openUnder(t, browser, `${STRICT} blob:`))('listen()'), 'heard');
  });
}

for (const name of names.filter((each) => each in THROTTLED)) {
  test(`${name}, in a hidden tab`, async (t) => {
    const browser = await launched(t, THROTTLED[name]);
    const other = await browser.page.browser().newPage();
    for (const [policy, rate] of [
      [undefined, 10],
      [STRICT, 1],
    ]) {
      const call = await openUnder(t, browser, policy);
      await other.bringToFront();
      assert.equal(await browser.evaluate('document.visibilityState'), 'hidden');
      for (const actual of await call(`frameRates(${rate})`)) assert.ok(actual >= rate, `${actual} frames a second`);
      if (!policy) assert.equal(await call('listen()'), 'heard');
    }
  });
}

if (names.includes('chromium')) {
  test('chromium, with generated tracks', async (t) => {
    const warnings = [];
    const launch = async () => {
      const browser = await chromium(['--js-flags=--expose-gc', '--enable-precise-memory-info']);
      browser.page.on(
        'console',
        (message) => /garbage collected/.test(message.text()) && warnings.push(message.text()),
      );
      return browser;
    };
    await runPages(t, 'chromium', launch, ['live/generated.mjs']);
    assert.deepEqual(warnings, []);
  });
}

if (names.includes('firefox')) {
  test('firefox, whose Web Audio may not start', async (t) => {
    const blocked = { 'media.cubeb.force_mock_context': false, 'media.cubeb.force_null_context': true };
    const call = await openUnder(t, await launched(t, () => firefox(blocked)));
    assert.match(await call('listen()'), /^not-ready: the browser has not started Web Audio in 10 seconds/);
  });
}
