// Files from a server, and files that cannot be read.
import { init } from 'tensorprep';
import { openVideo, readAudio } from 'tensorprep/media';
import { equal, fails, fixtureBytes, same } from '../../support/check.mjs';
import { withStub } from '../../support/elements.mjs';
import { checkSound, digestsOf, mediaFile, rgbFrames, sounds, videos } from '../../support/media-cases.mjs';

await init();
const FOLDER = '/tests/fixtures/media';

/** These run in Node too. */
export const portableTests = {
  async 'a video that is cut off anywhere says so'() {
    for (const name of ['video.mp4', 'video.mov', 'fast-start.mp4', 'fragments.mp4', 'vp8.webm', 'video.mkv']) {
      const file = await mediaFile(name);
      for (const share of [0.03, 0.2, 0.5, 0.77, 0.93]) {
        await fails(() => openVideo(file.slice(0, Math.floor(share * file.size))), 'decode', /cut off/);
      }
    }
  },

  async 'so does an MP4 that ends where its data should start'() {
    for (const name of ['fast-start.mp4', 'fragments.mp4']) {
      const file = await mediaFile(name);
      const end = new TextDecoder('latin1').decode(await file.arrayBuffer()).lastIndexOf('mdat') - 4;
      await fails(() => openVideo(file.slice(0, end)), 'decode', /cut off/);
    }
  },

  async 'what would come out wrong is refused'() {
    const [stream, ogg] = [await mediaFile('h264.m2t'), await mediaFile('sound.ogg')];
    await fails(() => openVideo(new Blob([stream, stream])), 'unsupported', /times go back/);
    await fails(async () => readAudio(await mediaFile('surround.ogg')), 'unsupported', /Vorbis in 4 channels/);
    // A second stream needs a number of its own, on each page.
    const second = new Uint8Array(await ogg.arrayBuffer());
    for (const { index } of new TextDecoder('latin1').decode(second).matchAll(/OggS/g)) second[index + 14] ^= 1;
    await fails(() => readAudio(new Blob([ogg, second])), 'unsupported', /several Ogg files/);

    const video = await openVideo(await mediaFile('same-time.webm'));
    await fails(() => rgbFrames(video.clip([3])), 'unsupported', /frame 3 has the same time as the next/);
    const { frames } = videos.find(({ file }) => file === 'vp8.webm');
    same(await digestsOf(await rgbFrames(video.clip([2, 4, 5]))), [frames[2], frames[4], frames[5]]);
  },

  async 'a matrix that is none of ours is refused, unless the call names one'() {
    const clip = (await openVideo(await mediaFile('smpte240m.mp4'))).clip([0]);
    await fails(() => rgbFrames(clip), 'unsupported', /matrix is number 7.*options.matrix/);
    same((await rgbFrames(clip, { matrix: 'bt709' })).length, 1);
  },

  async 'a frame that cannot be decoded is named'() {
    const bytes = new Uint8Array(await (await mediaFile('video.mp4')).arrayBuffer());
    const damaged = await openVideo(new Blob([bytes.fill(255, 2000, 3000)]));
    await fails(() => rgbFrames(damaged.clip()), 'decode', /frame \d+ could not be decoded/);
  },

  async 'an edit list of several pieces is refused'() {
    const bytes = await (await mediaFile('delayed.mp4')).arrayBuffer();
    // Its first entry is a delay, whose media time of -1 becomes 0.
    new DataView(bytes).setInt32(new TextDecoder('latin1').decode(bytes).indexOf('elst') + 16, 0);
    await fails(() => openVideo(new Blob([bytes])), 'unsupported', /edit list of 2 entries/);
  },

  async 'bytes that a camera or a tagger appends change nothing'() {
    const video = await openVideo(new Blob([await mediaFile('video.mp4'), 'some trailer of a camera']));
    same(await digestsOf(await rgbFrames(video.clip())), videos[0].frames);
    const flac = await mediaFile('sound.flac');
    const [plain] = (await readAudio(flac)).data;
    const id3 = 'TAG'.padEnd(128);
    // An APE tag's header or footer: its version, size, count of items and flags, and 8 reserved bytes.
    const ape = (flags) => ['APETAGEX', Uint32Array.of(2000, 48, 1, flags, 0, 0)];
    const item = [Uint32Array.of(2, 0), 'Title\0ab'];
    for (const tags of [[id3], [...item, ...ape(0)], [...ape(0xa000_0000), ...item, ...ape(0x8000_0000), id3]]) {
      const tagged = new Blob([flac, ...tags]);
      for (const file of [tagged, await tagged.arrayBuffer()]) equal((await readAudio(file)).data[0], plain);
    }
  },

  async "a file's bytes give what its Blob gives"() {
    for (const toBytes of [(bytes) => bytes.buffer, (bytes) => Uint8Array.from([1, ...bytes, 2]).subarray(1, -1)]) {
      const read = async (name) => toBytes(await fixtureBytes(`media/${name}`));
      for (const name of ['video.mp4', 'noisy.mkv']) {
        const { frames } = videos.find(({ file }) => file === name);
        same(await digestsOf(await rgbFrames((await openVideo(await read(name))).clip())), frames, name);
      }
      for (const sound of sounds.filter(({ file }) => file !== 'speech.opus')) await checkSound(sound, read);
    }
  },
};

export const tests = {
  ...portableTests,

  async 'a URL gives the same, whether or not its server takes ranges'() {
    for (const name of ['video.mp4', 'noisy.mp4', 'noisy.mkv']) {
      const { frames } = videos.find(({ file }) => file === name);
      for (const url of [`${FOLDER}/${name}`, new URL(`${FOLDER}/${name}?ranges`, location.href)]) {
        same(await digestsOf(await rgbFrames((await openVideo(url)).clip())), frames, String(url));
      }
    }
    const blobUrl = URL.createObjectURL(await mediaFile('noisy.mp4'));
    same((await openVideo(blobUrl)).frameCount, 24);
  },

  async 'a URL that cannot be fetched says why'(_, foreign) {
    await fails(() => openVideo('/no-such.mp4'), 'decode', /fetched from '\/no-such.mp4'.*status 404/);
    await fails(() => openVideo(`${foreign}${FOLDER}/video.mp4`), 'decode', /CORS/);
    await fails(() => readAudio('/blank'), 'decode', /not of a format that can be read/);
  },

  async 'a decoder that stretches a limited range to the full one changes no level'() {
    // Of grey, for which both ranges' formulas are plain: 43 in limited range is (43 - 16) × 255 / 219, or 31.
    const stretching = (Decoder) =>
      class extends Decoder {
        constructor({ output, error }) {
          const planes = new Uint8Array(64 * 72).fill(31).fill(128, 64 * 48);
          const colorSpace = { matrix: 'bt709', primaries: 'bt709', transfer: 'bt709', fullRange: true };
          const replace = (frame) => {
            const { timestamp } = frame;
            frame.close();
            output(new VideoFrame(planes, { format: 'NV12', codedWidth: 64, codedHeight: 48, timestamp, colorSpace }));
          };
          super({ output: replace, error });
        }
      };
    await withStub(globalThis, 'VideoDecoder', stretching, async () => {
      for (const name of ['video.mp4', 'untagged.mp4', 'untagged.webm', 'full-range.mp4']) {
        const clip = (await openVideo(await mediaFile(name))).clip([5]);
        equal((await rgbFrames(clip))[0], Array(64 * 48 * 3).fill(31), name);
      }
      const clip = (await openVideo(await mediaFile('video.mp4'))).clip([5]);
      equal((await rgbFrames(clip, { fullRange: false }))[0], Array(64 * 48 * 3).fill(31));
      await fails(() => rgbFrames(clip, { fullRange: true }), 'unsupported', /options.fullRange cannot be applied/);
    });
  },

  async 'a missing track and a missing codec say which'() {
    await fails(async () => openVideo(await mediaFile('sound.m4a')), 'decode', /no video track/);
    await fails(async () => readAudio(await mediaFile('video.mp4')), 'decode', /no audio track/);
    await fails(async () => openVideo(await mediaFile('mpeg4.mp4')), 'unsupported', /codec 'mp4v'.*this browser/);
    await fails(async () => openVideo(await mediaFile('prores.mov')), 'unsupported', /codec 'apc.'.*this browser/);
    await fails(async () => readAudio(await mediaFile('ac3.mp4')), 'unsupported', /codec 'ac-3'.*this browser/);
    await fails(async () => openVideo(await mediaFile('mpeg4.avi')), 'decode', /not of a format.*MP4, MOV, WebM/);
  },

  async 'a frame that Chromium cannot reach is named'() {
    const cut = await openVideo(await mediaFile('cut-in-open-group.mp4'));
    await fails(() => rgbFrames(cut.clip([0])), 'unsupported', /frame 0 has no key frame before it/);
  },
};
