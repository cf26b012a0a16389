// Files on a server of another origin, whose headers a page sees only in part, in every engine.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { fixture, fixtureBytes } from '../support/check.mjs';
import { engines } from '../support/engines.mjs';
import { floatsOf, serveFile, wavOf } from '../support/file-server.mjs';
import { noise } from '../support/seeded.mjs';
import { serve } from '../support/server.mjs';

const CORS = { 'access-control-allow-origin': '*', 'cache-control': 'no-store' };
const samples = noise(1, 700_000);
const bytes = wavOf(samples);
const digest = createHash('sha256').update(floatsOf(samples)).digest('hex').slice(0, 24);

/** Runs in the page. */
async function readSound(url) {
  const { readAudio } = await import('tensorprep/media');
  const { digest } = await import(`${location.origin}/tests/support/check.mjs`);
  const [channel] = (await readAudio(url)).data;
  return { length: channel.length, digest: await digest(channel) };
}

/** Runs in the page. Each call has a name, by which it can be aborted and awaited. */
async function openOnPage(url) {
  const [{ init }, { openVideo }] = [await import('tensorprep'), await import('tensorprep/media')];
  const { rgbFrames } = await import(`${location.origin}/tests/support/media-cases.mjs`);
  await init();
  const video = await openVideo(url);
  const calls = {};
  globalThis.start = (name) => {
    const controller = new AbortController();
    const frames = rgbFrames(video.clip([23], { signal: controller.signal }));
    calls[name] = { controller, result: frames.then(([rgb]) => rgb.length).catch((error) => error.code ?? error) };
  };
  globalThis.abort = (name) => calls[name].controller.abort('enough');
  globalThis.resultOf = (name) => calls[name].result;
}

/** An MP4 whose frames lie far from its index and from its start, so that opening it does not fetch them. */
async function spreadOut() {
  const file = Buffer.from(await fixtureBytes('media/video.mp4'));
  const [data, index] = ['mdat', 'moov'].map((type) => file.indexOf(type) - 4);
  const gap = Buffer.alloc(2 << 20);
  const firstOffset = file.indexOf('stco') + 12;
  file.writeUInt32BE(file.readUInt32BE(firstOffset) + gap.length, firstOffset);
  // Both gaps are within the data's box.
  file.writeUInt32BE(index - data + 2 * gap.length, data);
  return Buffer.concat([file.subarray(0, data + 8), gap, file.subarray(data + 8, index), gap, file.subarray(index)]);
}

async function until(isDone) {
  for (let waits = 0; !isDone() && waits < 1000; waits++) await new Promise((wake) => setTimeout(wake, 10));
  assert.ok(isDone(), `${isDone} never held`);
}

for (const name of process.env.ENGINE?.split(',') ?? Object.keys(engines)) {
  test(`files on another origin in ${name}`, async (t) => {
    const [server, browser] = [await serve(), await engines[name]()];
    t.after(() => browser.close().finally(() => server.close()));
    await browser.goto(`${server.url}/blank`);
    const call = async (code) => {
      const failed = '(error) => ({ error: `${error.code}: ${error.message}` })';
      return JSON.parse(
        await browser.evaluate(`(async () => ${code})().catch(${failed}).then((x) => JSON.stringify(x ?? null))`),
      );
    };
    const read = async (options) => call(`(${readSound})('${(await serveFile(t, options)).url}')`);
    const checkWhole = async (options) =>
      assert.deepEqual(await read({ bytes, headers: CORS, ...options }), { length: samples.length, digest });

    await t.test('capped ranges with a hidden Content-Range give the whole file', async () => {
      for (const cap of [30_000, 65_536, 200_000])
        for (const chunked of [false, true]) await checkWhole({ cap, chunked });
      // WebKitGTK decodes no MP3.
      if (name === 'webkit') return;
      const { recording, length } = (await fixture('media')).find((item) => item.recording === 'long.mp3');
      const mp3 = await fixtureBytes(`media/${recording}`);
      assert.equal((await read({ bytes: mp3, headers: CORS, cap: 7000 })).length, length);
    });

    await t.test('a server that never sends all, and hides the size, is refused', async () => {
      const fault = (count) => count > 0 && 'part';
      const { error } = await read({ bytes, headers: CORS, cap: 30_000, fault });
      assert.match(error, /^decode: .*only parts of the file.*Access-Control-Expose-Headers/);
    });

    await t.test('a reset, a 503 or the whole file may answer any request', async () => {
      for (const fault of ['reset', 503, 'whole']) {
        for (const at of [0, 1, 3]) await checkWhole({ fault: (count) => count === at && fault });
      }
    });

    await t.test('advice on CORS is given only where that may be the cause', async () => {
      assert.match((await read({ bytes })).error, /^decode: .*CORS/);
      const { error } = await read({ bytes, headers: CORS, fault: (count) => count > 0 && 'reset' });
      assert.match(error, /^decode: file could not be fetched from '[^']*': the connection failed/);
    });

    await t.test('a change is noticed though the ETag is hidden', async () => {
      const options = { bytes, headers: { ...CORS, etag: '"one"' } };
      const change = { bytes: wavOf(noise(2, samples.length)), headers: { ...CORS, etag: '"two"' } };
      options.fault = (count) => void (count === 2 && Object.assign(options, change));
      assert.match((await read(options)).error, /^decode: file has changed on its server/);
    });

    for (const stall of ['stall', 'stall-body']) {
      await t.test(
        `after a ${stall} and an abort, a new call and one that was waiting make a new request`,
        async () => {
          for (const waits of [false, true]) {
            const options = {
              bytes: await spreadOut(),
              headers: { ...CORS, 'last-modified': new Date(0).toUTCString() },
            };
            const { url, requests } = await serveFile(t, options);
            assert.equal(await call(`(${openOnPage})('${url}')`), null);
            await until(() => requests.every((request) => !request.isOpen));
            const stalled = requests.length;
            options.fault = (count) => count === stalled && stall;
            await call(`start('first')`);
            await until(() => requests.length > stalled);
            await call(waits ? `(start('second'), abort('first'))` : `(abort('first'), start('second'))`);
            const started = Date.now();
            assert.deepEqual(await call(`Promise.all(['first', 'second'].map(resultOf))`), ['enough', 64 * 48 * 3]);
            assert.ok(Date.now() - started < 20_000, 'it waited for the stalled request to time out');
            await until(() => !requests[stalled].isOpen);
          }
        },
      );
    }
  });
}
