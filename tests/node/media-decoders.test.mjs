// Video and compressed sound in Node, with the decoders of @mediabunny/server: the browser's tests, and further codecs.
import { spawnSync } from 'node:child_process';
import { openAsBlob, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { VideoSample } from 'mediabunny';
import { openVideo, readAudio } from 'tensorprep/media';
import { CONSUMERS, SHUFFLED, open, tests as clipTests } from '../browser/media/clips.mjs';
import { portableTests as fileTests } from '../browser/media/files.mjs';
import { portableTests as pythonTests } from '../browser/media/python.mjs';
import { portableTests as soundTests } from '../browser/media/sound.mjs';
import { close, difference, fails, ok, same, unpack } from '../support/check.mjs';
import { withStub } from '../support/elements.mjs';
import {
  checkSound,
  checkVideo,
  digestsOf,
  joined,
  mediaFile,
  rgbFrames,
  serverCases,
  sounds,
  videos,
} from '../support/media-cases.mjs';
import '../support/server-decoders.mjs';

for (const [title, run] of Object.entries({ ...pythonTests, ...clipTests, ...fileTests, ...soundTests })) {
  test(title, () => run('node'));
}

for (const video of serverCases.filter(({ frames }) => frames)) {
  test(`${video.file} gives PyAV's frames and times`, () => checkVideo(video));
}

// For speech the browser's reference is libopus. Here it is PyAV's own decoder, whose case replaces that one.
const soundsByFile = new Map(
  [...sounds, ...serverCases.filter(({ samples }) => samples)].map((item) => [item.file, item]),
);
for (const sound of soundsByFile.values()) {
  test(`${sound.file} gives PyAV's samples`, () => checkSound(sound));
}

test("a piece that ends in the last samples of narrowband Opus is that part of PyAV's", async () => {
  for (const name of ['narrowband.opus', 'narrowband.webm']) {
    const [file, expected] = [await mediaFile(name), unpack(soundsByFile.get(name).samples)];
    for (const [first, last] of [
      [-100, -30],
      [-100, -10],
      [-10, 0],
      [-30, 100],
    ]) {
      const [start, end] = [first, last].map((offset) => expected.length + offset);
      const { data } = await readAudio(file, { start: start / 48_000, end: end / 48_000 });
      close(joined(data), expected.subarray(start, end), 2e-5, `${name} from ${start} to ${end}`);
    }
  }
});

test("ProRes differs from PyAV's as the manual says", async () => {
  const [frame] = await rgbFrames((await open('prores.mov')).clip());
  const { share, largest } = difference(frame, serverCases.find(({ file }) => file === 'prores.mov').rgb);
  const manual = readFileSync(new URL('../../docs/media.md', import.meta.url), 'utf8').replace(/\s+/g, ' ');
  const figure = `${Math.round(100 * share)}% of the values differ from PyAV's, by at most ${largest} of 255`;
  ok(manual.includes(`\`prores.mov\`, ${figure}`), `the manual should say that ${figure}`);
});

test('a codec or a pixel format that the decoders lack is refused', async () => {
  await fails(() => open('mpeg4.mp4'), 'unsupported', /codec 'mp4v', which mediabunny cannot decode; convert/);
  const grey = await open('grey-hevc.mp4');
  await fails(() => rgbFrames(grey.clip()), 'unsupported', /pixel format.*-pix_fmt yuv420p/);
});

test('a file on disk is read through openAsBlob', async () => {
  const video = await openVideo(await openAsBlob(new URL('../fixtures/media/video.mp4', import.meta.url)));
  same(await digestsOf(await rgbFrames(video.clip())), videos[0].frames);
});

test('every frame is closed, after a result and after an abort', async () => {
  const [video, reason, unclosed] = [await open(), new Error('enough'), new Set()];
  let count = 0;
  // mediabunny 1.66 calls this on each sample that a decoder gives.
  const adding = (setRotation) =>
    function (rotation) {
      count++;
      unclosed.add(this);
      setRotation.call(this, rotation);
    };
  const removing = (closeSample) =>
    function () {
      unclosed.delete(this);
      closeSample.call(this);
    };
  await withStub(VideoSample.prototype, 'setRotation', adding, () =>
    withStub(VideoSample.prototype, 'close', removing, async () => {
      for (const consume of CONSUMERS) {
        await consume(video.clip(SHUFFLED));
        same(unclosed.size, 0, 'the frames that are open after a result');
        const controller = new AbortController();
        const onProgress = (done) => done === 2 && controller.abort(reason);
        const error = await consume(video.clip(SHUFFLED, { signal: controller.signal, onProgress })).catch(
          (each) => each,
        );
        ok(error === reason, `an abort gave ${error}`);
        same(unclosed.size, 0, 'the frames that are open after an abort');
      }
    }),
  );
  ok(count > 0, 'nothing was watched');
});

test('the process exits by itself, though nothing is disposed', () => {
  const script = fileURLToPath(new URL('../support/read-media.mjs', import.meta.url));
  const { status, stdout, stderr } = spawnSync(process.execPath, [script], { encoding: 'utf8', timeout: 60_000 });
  same([status, stdout], [0, '9216\n9216\n768\n8000\n'], `the result, with "${stderr}",`);
});
