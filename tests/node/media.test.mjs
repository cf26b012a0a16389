// What needs no browser: WAV files, and the errors that come before any decoding.
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { openVideo, readAudio } from 'tensorprep/media';
import { equal, fails, fixtureBytes, same } from '../support/check.mjs';
import { withStub } from '../support/elements.mjs';
import { wavOf } from '../support/file-server.mjs';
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

test('a WAV that was streamed, with placeholders for its sizes, is read whole', async () => {
  const bytes = Buffer.from(await wav.arrayBuffer());
  for (const size of [0, 999_999_999, 2 ** 30, 2_000_000_000, 2 ** 31 - 1, 2 ** 32 - 1]) {
    for (const outerSize of [size, Math.min(size + 36, 2 ** 32 - 1), 0, bytes.length - 8]) {
      bytes.writeUInt32LE(outerSize, 4);
      bytes.writeUInt32LE(size, bytes.indexOf('data') + 4);
      const { data } = await readAudio(new Blob([bytes]));
      for (const channel of [0, 1]) equal(data[channel], whole.data[channel], `sizes of ${outerSize} and ${size}`);
    }
  }
});

test("a WAV's outer size may be too small, and one with no samples is empty", async () => {
  const bytes = Buffer.from(await wav.arrayBuffer());
  bytes.writeUInt32LE(100, 4);
  equal((await readAudio(new Blob([bytes]))).data[1], whole.data[1]);
  same((await readAudio(new Blob([wavOf(Buffer.alloc(0))]))).data[0].length, 0);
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

test('files in a row, of which only the first would be read, are refused', async () => {
  for (const name of ['sound.wav', 'sound.flac', 'sound.m4a', 'sound.webm', 'sound.ogg', 'video.mp4', 'live.webm']) {
    const file = await mediaFile(name);
    await fails(() => readAudio(new Blob([file, file])), 'unsupported', /several .* files in a row.*ffmpeg/);
  }
});

test('MP3 and AAC files in a row are refused if their rates differ', async () => {
  const aac = [await mediaFile('sound-8000.aac'), await mediaFile('sound-16000.aac')];
  await fails(() => readAudio(new Blob(aac)), 'unsupported', /changes its rate.*joined byte by byte/);
  const parts = [await mediaFile('joined.mp3'), await mediaFile('sound.mp3')];
  await fails(() => readAudio(new Blob(parts)), 'unsupported', /from mono at 8000 Hz to mono at 22050 Hz/);
});

test('without decoders, the error says to register those of @mediabunny/server', async () => {
  const remedy = 'install @mediabunny/server.*registerMediabunnyServer';
  await fails(async () => openVideo(await mediaFile('video.mp4')), 'unsupported', RegExp(`'avc1.*${remedy}`));
  await fails(async () => readAudio(await mediaFile('sound.mp3')), 'unsupported', RegExp(`'mp3'.*${remedy}`));
});

test('outside Node, it says that WebCodecs is missing', async () => {
  const [video, sound] = [await mediaFile('video.mp4'), await mediaFile('sound.mp3')];
  await withStub(
    process,
    'versions',
    () => ({}),
    async () => {
      await fails(() => openVideo(video), 'unsupported', /'avc1.*VideoDecoder of WebCodecs.*HTTPS/);
      await fails(() => readAudio(sound), 'unsupported', /'mp3'.*AudioDecoder of WebCodecs.*HTTPS/);
    },
  );
});

test('bytes may be a view into a pool, shared, or of another realm', async () => {
  const { JSDOM } = createRequire(new URL('../peers/', import.meta.url))('jsdom');
  const { window } = new JSDOM('', { runScripts: 'outside-only' });
  same(window.Uint8Array === Uint8Array, false);
  const sound = sounds.find(({ file }) => file === 'sound.wav');
  const bytes = await fixtureBytes('media/sound.wav');
  const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
  shared.set(bytes);
  const pooled = Buffer.concat([Buffer.alloc(3, 1), bytes, Buffer.alloc(5, 1)]).subarray(3, -5);
  for (const file of [pooled, shared, new window.Uint8Array(bytes), new window.Uint8Array(bytes).buffer]) {
    await checkSound(sound, () => file);
  }
});

test("bytes are left as they are, though a streamed WAV's size is patched", async () => {
  const bytes = Buffer.from(await wav.arrayBuffer());
  bytes.writeUInt32LE(0, bytes.indexOf('data') + 4);
  const before = Buffer.from(bytes);
  equal((await readAudio(bytes)).data[1], whole.data[1]);
  equal(bytes, before);
});

test('a buffer that is transferred during a call says so, and is empty afterwards', async () => {
  const buffer = await wav.arrayBuffer();
  const pending = readAudio(buffer);
  structuredClone(buffer, { transfer: [buffer] });
  await fails(() => pending, 'invalid-argument', /buffer was transferred/);
  await fails(() => readAudio(buffer), 'decode', /file is empty/);
});

test('bad arguments are refused by name', async () => {
  for (const read of [openVideo, readAudio]) {
    await fails(() => read(new Float32Array(4)), 'invalid-argument', /file must be a Blob, a Uint8Array, .* or a URL/);
    await fails(() => read(new Uint8Array()), 'decode', /file is empty/);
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
