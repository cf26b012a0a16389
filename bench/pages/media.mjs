// 16 frames of a long file to V-JEPA 2's tensor, beside mediabunny's decoding of the same frames and no more.
import { BlobSource, Input, MP4, VideoSampleSink, WEBM } from 'mediabunny';
import { Preprocessor, init, presets } from 'tensorprep';
import { openVideo, readAudio } from 'tensorprep/media';
import { race } from '../race.mjs';

await init();
const [prep, out] = [new Preprocessor(presets.vjepa2), new Float32Array(16 * 3 * 256 * 256)];
const toTensor = (video) => prep.runBatch(video.clip({ count: 16 }), { out });

const openTrack = (file) => new Input({ source: new BlobSource(file), formats: [MP4, WEBM] }).getPrimaryVideoTrack();

async function decode(track, times) {
  for await (const sample of new VideoSampleSink(track).samplesAtTimestamps(times)) sample.close();
}

async function timeFile(title, url) {
  const file = await (await fetch(url)).blob();
  const [video, track] = [await openVideo(file), await openTrack(file)];
  const times = Array.from({ length: 16 }, (_, i) => video.timestamps[Math.floor((i * video.frameCount) / 16)]);
  const options = { rounds: 7, warmUpMs: 0 };
  const whenOpen = { tensorprep: () => toTensor(video), mediabunny: () => decode(track, times) };
  const withOpening = {
    async tensorprep() {
      const fresh = await openVideo(file);
      await toTensor(fresh);
      fresh.dispose();
    },
    async mediabunny() {
      const fresh = await openTrack(file);
      await decode(fresh, times);
      fresh.input.dispose();
    },
  };
  return [...(await race(title, whenOpen, options)), ...(await race(`${title}, with opening`, withOpening, options))];
}

/** The most that the page holds, after collecting garbage, at any frame. Only Chromium tells. */
async function measureMemory(url, minutes) {
  if (!performance.measureUserAgentSpecificMemory) return [];
  const video = await openVideo(await (await fetch(url)).blob());
  let most = 0;
  const onProgress = async () => (most = Math.max(most, (await performance.measureUserAgentSpecificMemory()).bytes));
  await prep.runBatch(video.clip({ count: 16 }, { onProgress }), { out });
  const note = () => `the page holds at most ${(most / 1e6).toFixed(1)} MB`;
  return race(
    `720p H.264 of ${minutes} minutes`,
    { tensorprep: () => toTensor(video) },
    { rounds: 1, warmUpMs: 0, note },
  );
}

/** `decodeAudioData` is told the file's rate, so that it does not resample. */
async function timeSound(url) {
  const [file, context] = [await (await fetch(url)).blob(), new OfflineAudioContext(2, 1, 48_000)];
  const contenders = {
    tensorprep: () => readAudio(file),
    decodeAudioData: async () => context.decodeAudioData(await file.arrayBuffer()),
  };
  return race(`readAudio, a minute of stereo .${url.split('.').at(-1)}`, contenders, { rounds: 7 });
}

export async function run({ files, sounds, url, minutes }) {
  if (url) return measureMemory(url, minutes);
  const rows = [];
  for (const file of files) rows.push(...(await timeFile(...file)));
  for (const sound of sounds) rows.push(...(await timeSound(sound)));
  return rows;
}
