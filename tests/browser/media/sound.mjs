// Sound files in pieces, and joined ones. WebKitGTK 2.50 crashes on reading what its decoders of sound give.
import { readAudio } from 'tensorprep/media';
import { close, equal, fails, ok, same } from '../../support/check.mjs';
import { withStub } from '../../support/elements.mjs';
import { mediaFile, recordings, sounds } from '../../support/media-cases.mjs';

/** The first channel from `from` to `to`, read `step` seconds at a time. */
async function inPieces(file, from, to, step) {
  const pieces = [];
  for (let index = 0; from + index * step < to; index++) {
    const [start, end] = [index, index + 1].map((count) => from + count * step);
    pieces.push(...(await readAudio(file, { start, end })).data[0]);
  }
  return pieces;
}

/** These run in Node too. */
export const portableTests = {
  ...Object.fromEntries(
    recordings.map(({ recording, length }) => [
      `the pieces of ${recording} join into the whole`,
      async (engine) => {
        const file = await mediaFile(recording);
        const { data, sampleRate } = await readAudio(file);
        same(data[0].length, length, 'the length');
        const seconds = data[0].length / sampleRate;
        const from = recording.startsWith('long') ? 29 : 0;
        // Firefox decodes MP3 to 16 bits, with a dither that depends on where it started.
        const tolerance = engine === 'firefox' && recording === 'long.mp3' ? 3.1e-5 : 0;
        close(await inPieces(file, from, seconds, 1), data[0].subarray(from * sampleRate), tolerance);
        const pattern = RegExp(`^options.start is .*, but the sound ends at ${seconds} seconds`);
        for (const start of [seconds, seconds + 0.2, 1000]) {
          await fails(() => readAudio(file, { start }), 'invalid-argument', pattern);
        }
      },
    ]),
  ),

  async "MP3 and AAC files in a row have PyAV's length, and are the same in pieces"() {
    const joined = sounds.filter(({ file }) => file.startsWith('joined'));
    same(joined.length, 4);
    for (const { file: name, dims } of joined) {
      const file = await mediaFile(name);
      const [whole] = (await readAudio(file)).data;
      same(whole.length, dims[1], `the length of ${name}`);
      equal(await inPieces(file, 0, whole.length / 8000, 0.125), whole, name);
    }
    const aac = await mediaFile('sound-8000.aac');
    same((await readAudio(new Blob([aac, aac]))).data[0].length, 2 * (await readAudio(aac)).data[0].length);
  },
};

export const tests = {
  ...portableTests,

  async 'a late piece is not decoded from the start'() {
    for (const name of ['long.mp3', 'long.ogg', 'long-paused.m4a', 'long-paused.webm']) {
      const file = await mediaFile(name);
      const packetsFor = async (options) => {
        let count = 0;
        const counting = (decode) =>
          function (chunk) {
            count++;
            return decode.call(this, chunk);
          };
        await withStub(AudioDecoder.prototype, 'decode', counting, () => readAudio(file, options));
        return count;
      };
      const [all, late] = [await packetsFor(), await packetsFor({ start: 31.5 })];
      ok(late < all / 4, `${late} packets of ${name} were decoded, and ${all} for the whole`);
    }
  },
};
