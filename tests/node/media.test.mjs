// What needs no browser: WAV files, and the errors that come before any decoding.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { openVideo, readAudio } from 'tensorprep/media';
import { equal, fails, same } from '../support/check.mjs';
import { checkSound, mediaFile, sounds } from '../support/media-cases.mjs';

const wav = await mediaFile('sound.wav');
const whole = await readAudio(wav);

for (const sound of sounds.filter(({ file }) => file.endsWith('.wav'))) {
  test(`${sound.file} gives PyAV's samples to the bit`, () => checkSound(sound));
}

test('start and end cut at the nearest samples, and an end past the sound is its end', async () => {
  for (const [start, end, first, last] of [
    [0.01, 0.02, 80, 160],
    [0.26007, 9, 2081, 2400],
    [undefined, 0.000125, 0, 1],
  ]) {
    const { data } = await readAudio(wav, { start, end });
    for (const channel of [0, 1]) equal(data[channel], whole.data[channel].subarray(first, last));
  }
});

test('a WAV that was written to a pipe, with no sizes, is read whole', async () => {
  const bytes = Buffer.from(await wav.arrayBuffer());
  for (const at of [4, bytes.indexOf('data') + 4]) bytes.writeUInt32LE(2 ** 32 - 1, at);
  equal((await readAudio(new Blob([bytes]))).data[1], whole.data[1]);
});

test('sound that is cut off says so', async () => {
  for (const name of [
    'sound.wav',
    'rf64.wav',
    'sound.flac',
    'sound.mp3',
    'sound.m4a',
    'sound.ogg',
    'sound.opus',
    'sound.webm',
  ]) {
    const file = await mediaFile(name);
    for (const share of [0.6, 0.9]) {
      await fails(() => readAudio(file.slice(0, Math.floor(share * file.size))), 'decode', /cut off/);
    }
  }
});

/** Serves the WAV in ranges of at most 1,000 bytes, and answers only the first `count` requests. */
async function stingyServer(t, count, onStall) {
  const bytes = Buffer.from(await wav.arrayBuffer());
  const server = createServer((request, response) => {
    if (count-- <= 0) return onStall();
    const first = Number(/\d+/.exec(request.headers.range)[0]);
    const part = bytes.subarray(first, first + 1000);
    response.writeHead(206, { 'content-range': `bytes ${first}-${first + part.length - 1}/${bytes.length}` }).end(part);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

test('a server may send less than it is asked for', async (t) => {
  equal((await readAudio(await stingyServer(t, Infinity))).data[1], whole.data[1]);
});

test('an abort ends the wait for a server, at any request', async (t) => {
  for (const [read, answered] of [0, 1, 2, 5].flatMap((count) => [openVideo, readAudio].map((each) => [each, count]))) {
    const [controller, reason] = [new AbortController(), new Error('enough')];
    const url = await stingyServer(t, answered, () => controller.abort(reason));
    await assert.rejects(read(url, { signal: controller.signal }), (error) => error === reason);
  }
});

test('without WebCodecs, a codec is unsupported and the error says what is missing', async () => {
  same(typeof VideoDecoder, 'undefined');
  await fails(async () => openVideo(await mediaFile('video.mp4')), 'unsupported', /'avc1.*VideoDecoder of WebCodecs/);
  await fails(async () => readAudio(await mediaFile('sound.mp3')), 'unsupported', /'mp3'.*AudioDecoder of WebCodecs/);
});

test('bad arguments are refused by name', async () => {
  for (const read of [openVideo, readAudio]) {
    await fails(() => read(new Uint8Array(4)), 'invalid-argument', /file must be a Blob, a File or a URL/);
    await fails(() => read(new Blob([])), 'decode', /file is empty/);
    await fails(() => read(new Blob(['some text'])), 'decode', /not of a format/);
  }
  for (const [options, pattern] of [
    [{ start: -1 }, /options.start/],
    [{ start: '1' }, /options.start/],
    [{ start: 0.2, end: 0.1 }, /options.end must be a number of seconds above 0.2/],
    [{ end: NaN }, /options.end/],
    [{ start: 5 }, /options.start is 5, but the sound ends at 0.3 seconds/],
    [{ signal: true }, /options.signal/],
    [{ sampleRate: 16_000 }, /unknown key 'sampleRate'/],
  ]) {
    await fails(() => readAudio(wav, options), 'invalid-argument', pattern);
  }
});

test('sound past the limit is refused before it is read', async () => {
  const header = Buffer.from(await (await mediaFile('u8.wav')).arrayBuffer());
  for (const at of [4, header.indexOf('data') + 4]) header.writeUInt32LE(2 ** 32 - 1, at);
  const huge = new Blob([header, ...Array(520).fill(new Blob([new Uint8Array(1 << 20)]))]);
  await fails(() => readAudio(huge), 'too-large', /float32 tensor of \[2, /);
  same((await readAudio(huge, { start: 30_000, end: 30_001 })).data[0].length, 8000);
});
