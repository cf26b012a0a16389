// Frames from long files, in a browser. The files are made once, and need the ffmpeg program.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { progress, root, run as execute, which } from '../../scripts/shell.mjs';

const FOLDER = '/test-output/bench/media';
/** 250 frames from one key frame to the next is x264's default, and one a second is usual for phones. */
const KINDS = {
  '720p H.264, groups of 250': ['720p-250.mp4', '1280x720', '-c:v libx264 -preset veryfast -g 250'],
  '1080p H.264, groups of 30': ['1080p-30.mp4', '1920x1080', '-c:v libx264 -preset veryfast -crf 30 -g 30'],
  '360p H.264, groups of 30': ['360p-30.mp4', '640x360', '-c:v libx264 -preset veryfast -g 30'],
  '1080p H.264 of 10 bits, groups of 30': [
    '10-bit.mp4',
    '1920x1080',
    '-c:v libx264 -preset veryfast -crf 30 -g 30 -pix_fmt yuv420p10le',
  ],
  '720p VP9, groups of 125': [
    '720p-125.webm',
    '1280x720',
    '-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 1M -g 125',
  ],
};
/** A file repeats a piece of this many seconds. */
const PIECE = 25;

/** Writes a file unless it is there, and gives its URL. */
function ffmpeg(file, options) {
  const cwd = join(root, FOLDER);
  if (!existsSync(join(cwd, file))) execute('ffmpeg', ['-v', 'error', ...options.split(' '), file], { cwd });
  return `${FOLDER}/${file}`;
}

function make([name, size, codec], minutes) {
  ffmpeg(`piece-${name}`, `-f lavfi -i testsrc2=s=${size}:r=30:d=${PIECE} ${codec}`);
  return ffmpeg(`${minutes}-${name}`, `-stream_loop -1 -i piece-${name} -t ${60 * minutes} -c copy`);
}

export async function run({ inBrowser }) {
  if (!which('ffmpeg')) {
    progress('The media suite needs ffmpeg on PATH');
    return [];
  }
  mkdirSync(join(root, FOLDER), { recursive: true });
  const files = Object.entries(KINDS).map(([title, kind]) => [title, make(kind, 10)]);
  const sounds = ['wav', 'm4a'].map((ending) => ffmpeg(`sound.${ending}`, '-f lavfi -i anoisesrc=d=60:r=48000 -ac 2'));
  const rows = await inBrowser('media.mjs', { files, sounds });
  for (const minutes of [1, 10, 30]) {
    const url = make(KINDS['720p H.264, groups of 250'], minutes);
    rows.push(...(await inBrowser('media.mjs', { url, minutes }, ['--enable-blink-features=ForceEagerMeasureMemory'])));
  }
  return rows;
}
