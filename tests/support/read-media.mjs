// A program that reads parts of files with the decoders of @mediabunny/server, prints their lengths, and frees nothing.
import { init } from 'tensorprep';
import { openVideo, readAudio } from 'tensorprep/media';
import { mediaFile, rgbFrames } from './media-cases.mjs';
import './server-decoders.mjs';

await init();
for (const name of ['video.mp4', 'av1.mp4', 'prores.mov']) {
  const video = await openVideo(await mediaFile(name));
  const [frame] = await rgbFrames(video.clip([0]));
  process.stdout.write(`${frame.length}\n`);
}
const { data } = await readAudio(await mediaFile('long.mp3'), { end: 1 });
process.stdout.write(`${data[0].length}\n`);
