// Video and sound files. Chromium must give Python's numbers. The other engines are measured against Chromium's frames,
// and must differ as docs/media.md says.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { difference } from '../support/check.mjs';
import { chromium, engines } from '../support/engines.mjs';
import { runPages } from '../support/pages.mjs';
import { serve } from '../support/server.mjs';

test('media in Chromium', (t) =>
  runPages(t, 'chromium', chromium, [
    'media/python.mjs',
    'media/clips.mjs',
    'media/decoders.mjs',
    'media/files.mjs',
    'media/sound.mjs',
  ]));

test('sound in Firefox', (t) => runPages(t, 'firefox', engines.firefox, ['media/sound.mjs']));

/** Runs in the page. Gives each video's frames as base64, last first, or else the code of its error. */
async function readAll() {
  const [{ init }, { openVideo }] = [await import('tensorprep'), await import('tensorprep/media')];
  const { mediaFile, rgbFrames, videos } = await import(`${location.origin}/tests/support/media-cases.mjs`);
  await init();
  const results = {};
  for (const { file } of videos.filter((video) => video.width < 100 && video.frames.length <= 24)) {
    try {
      const video = await openVideo(await mediaFile(file));
      const frames = await rgbFrames(video.clip([...video.timestamps.keys()].reverse()));
      results[file] = frames.map((rgb) => btoa(String.fromCharCode(...rgb)));
    } catch (error) {
      results[file] = error.code ?? String(error);
    }
  }
  return JSON.stringify(results);
}

async function framesIn(engine, url) {
  const browser = await engines[engine]();
  try {
    await browser.goto(`${url}/blank`);
    const results = Object.entries(JSON.parse(await browser.evaluate(`(${readAll})()`)));
    const decoded = (frames) => (Array.isArray(frames) ? frames.map((text) => Buffer.from(text, 'base64')) : frames);
    return Object.fromEntries(results.map(([file, frames]) => [file, decoded(frames)]));
  } finally {
    await browser.close();
  }
}

const distance = (a, b) => a.reduce((sum, level, index) => sum + Math.abs(level - b[index]), 0);

/** A cell of the manual's table. */
function cellOf(frames, expected) {
  if (typeof frames === 'string') return `\`'${frames}'\``;
  const { share, largest } = difference(Buffer.concat(frames), Buffer.concat(expected));
  return share ? `${Math.round(100 * share)}% / ${largest}` : 'exact';
}

test('media in other engines', async (t) => {
  const server = await serve();
  t.after(() => server.close());
  const expected = await framesIn('chromium', server.url);
  const manual = readFileSync(new URL('../../docs/media.md', import.meta.url), 'utf8');
  const rows = Array.from(manual.matchAll(/^\|.*\| `([\w-]+\.\w+)` +\|(.*)\|$/gm), ([, file, cells]) => [
    file,
    cells.split('|').map((cell) => cell.trim()),
  ]);

  for (const [column, engine] of ['firefox', 'webkit'].entries()) {
    const results = await framesIn(engine, server.url);
    await t.test(`${engine} gives the frames that were asked for`, () => {
      for (const [file, frames] of Object.entries(results)) {
        if (typeof frames === 'string') {
          const cell = cellOf(frames, expected[file]);
          assert.ok(
            rows.some(([, cells]) => cells[column] === cell),
            `${file} is ${cell}, which the manual never shows`,
          );
          continue;
        }
        const nearest = frames.map((frame) => {
          const distances = expected[file].map((other) => distance(frame, other));
          return distances.indexOf(Math.min(...distances));
        });
        assert.deepEqual(nearest, [...expected[file].keys()], file);
      }
    });
    await t.test(`${engine} gives no file's colours further off than the manual's worst`, () => {
      const largestIn = (cells) => Math.max(...cells.map((cell) => Number(cell.split('/')[1] ?? 0)));
      const worst = largestIn(rows.map(([, cells]) => cells[column]));
      const isWorse = (file) => largestIn([cellOf(results[file], expected[file])]) > worst;
      assert.deepEqual(Object.keys(results).filter(isWorse), []);
    });
    await t.test(`${engine} differs in its colours as the manual says`, () => {
      assert.ok(rows.length >= 8);
      assert.deepEqual(
        rows.map(([file]) => [file, cellOf(results[file], expected[file])]),
        rows.map(([file, cells]) => [file, cells[column]]),
      );
    });
  }
});
