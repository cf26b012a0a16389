// Files on servers that cap, fail, stall or change. What only happens across origins is tested in browsers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openVideo, readAudio } from 'tensorprep/media';
import { equal, fails, ok, same } from '../support/check.mjs';
import { floatsOf, serveFile, wavOf } from '../support/file-server.mjs';
import { noise } from '../support/seeded.mjs';

const samples = noise(1, 700_000);
const [bytes, expected] = [wavOf(samples), floatsOf(samples)];
const checkWhole = async (url) => equal((await readAudio(url)).data[0], expected);
const VALIDATORS = [{ etag: '"one"' }, { 'last-modified': 'Mon, 01 Jan 2024 00:00:00 GMT' }, {}];

test('a server may send less than it is asked for', async (t) => {
  for (const headers of VALIDATORS) await checkWhole((await serveFile(t, { bytes, headers, cap: 30_000 })).url);
});

test('a late piece of a large file takes a small part of it', async (t) => {
  const large = noise(2, 8_000_000);
  const { url, requests } = await serveFile(t, { bytes: wavOf(large) });
  equal((await readAudio(url, { start: 900, end: 901 })).data[0], floatsOf(large.subarray(7_200_000, 7_208_000)));
  const sent = requests.reduce((total, request) => total + request.sent, 0);
  ok(sent < 2_500_000, `${sent} bytes were sent`);
});

test('one failure of any request is made good', async (t) => {
  const cases = ['reset', 'break', 503, 429].flatMap((fault) => [0, 1, 2].map((at) => [fault, at]));
  await Promise.all(
    cases.map(async ([fault, at]) => {
      const { url, requests } = await serveFile(t, { bytes, fault: (count) => count === at && fault });
      await checkWhole(url);
      ok(requests.length > at + 1, `request ${at} was the last`);
    }),
  );
});

test('failures that go on end after four tries, with their own cause', async (t) => {
  const cases = [
    [0, 'reset', /fetched from 'http.*': the connection failed/],
    [0, 503, /status 503$/],
    [1, 500, /status 500$/],
  ];
  await Promise.all(
    cases.map(async ([from, fault, pattern]) => {
      const { url, requests } = await serveFile(t, { bytes, fault: (count) => count >= from && fault });
      assert.doesNotMatch((await fails(() => readAudio(url), 'decode', pattern)).message, /CORS/);
      same(requests.length, from + 4);
    }),
  );
});

test('a refusal is not tried again', async (t) => {
  const { url, requests } = await serveFile(t, { bytes, fault: () => 404 });
  await fails(() => readAudio(url), 'decode', /status 404$/);
  same(requests.length, 1);
});

test('a server may answer any range with the whole file', async (t) => {
  for (const at of [0, 1, 2]) await checkWhole((await serveFile(t, { bytes, fault: (n) => n >= at && 'whole' })).url);
});

test('a file that changes between two ranges is refused', async (t) => {
  const changes = [
    { headers: { etag: '"two"', 'last-modified': 'Tue, 02 Jan 2024 00:00:00 GMT' }, bytes: wavOf(noise(3, 700_000)) },
    { bytes: wavOf(noise(1, 700_001)) },
    { bytes: bytes.subarray(0, 1000) },
  ];
  for (const headers of VALIDATORS) {
    for (const change of changes) {
      for (const answer of [undefined, 'whole']) {
        const options = { bytes, headers };
        options.fault = (count) => (count === 0 ? void Object.assign(options, change) : answer);
        const { url } = await serveFile(t, options);
        await fails(() => readAudio(url), 'decode', /^file has changed on its server/);
      }
    }
  }
});

test('copies of one file with one ETag may differ in their dates', async (t) => {
  const options = { bytes, headers: { ...VALIDATORS[0], ...VALIDATORS[1] } };
  options.fault = () => void (options.headers = { ...options.headers, 'last-modified': new Date().toUTCString() });
  await checkWhole((await serveFile(t, options)).url);
});

test('a streamed WAV on a server is read whole', async (t) => {
  const streamed = Buffer.from(bytes).fill(0, 40, 44);
  streamed.writeUInt32LE(36, 4);
  for (const cap of [Infinity, 70_000]) await checkWhole((await serveFile(t, { bytes: streamed, cap })).url);
});

test('an empty file on a server says so', async (t) => {
  await fails(async () => readAudio((await serveFile(t, { bytes: Buffer.alloc(0) })).url), 'decode', /file is empty/);
});

test('an abort ends the wait for a server and its request, at any request', async (t) => {
  for (const [read, answered] of [0, 1, 2, 5].flatMap((count) => [openVideo, readAudio].map((each) => [each, count]))) {
    const [controller, reason] = [new AbortController(), new Error('enough')];
    const fault = (count) => count >= answered && (controller.abort(reason), 'stall');
    const { url, requests } = await serveFile(t, { bytes, cap: 1000, fault });
    await assert.rejects(read(url, { signal: controller.signal }), (error) => error === reason);
    const isOpen = () => requests.some((request) => request.isOpen);
    for (let waits = 0; isOpen() && waits < 400; waits++) await new Promise((wake) => setTimeout(wake, 5));
    ok(!isOpen(), 'a request is still open');
  }
});

test('a server that falls silent is asked again after 30 seconds', async (t) => {
  // The clock is only sped up for that wait.
  const { setTimeout: original } = globalThis;
  t.mock.method(globalThis, 'setTimeout', (wake, ms, ...rest) => original(wake, ms === 30_000 ? 1500 : ms, ...rest));
  const withFault = async (fault) => checkWhole((await serveFile(t, { bytes, fault: (n) => n === 1 && fault })).url);
  await Promise.all(['stall', 'stall-body'].map(withFault));
});

test('a path is met with the way to open one', async () => {
  for (const path of ['sound.wav', './a/sound.wav', '/a/sound.wav', 'C:\\a\\sound.wav', new URL(import.meta.url)]) {
    for (const read of [openVideo, readAudio]) await fails(() => read(path), 'invalid-argument', /no URL.*openAsBlob/);
  }
});
