// Sound from a `MediaStreamTrackProcessor`. These are the device's own samples. Web Audio runs by the clock of the
// output device, and drops or adds some when the two drift apart.
import { copyPlanes } from '../sources/sound.js';
import { BACKLOG_SECONDS, Backlog, type Block } from './backlog.js';
import type { Reader } from './reader.js';
import { POLL_MS, hasEnded, processTrack } from './tracks.js';

/** The shortest blocks are Web Audio's, of 128 samples. This allows for them at up to 96 kHz. */
const BLOCKS_PER_SECOND = 96_000 / 128;

/**
 * A processor empties its queue when its track is stopped, as by a click that has waited for a busy page. So it reads a
 * clone, which is muted with the caller's track, and stopped once all that was queued at that track's end has been read.
 */
export function recordTrack(track: MediaStreamTrack): Reader<Block> {
  const clone = track.clone();
  const processor = processTrack<AudioData>(clone, BACKLOG_SECONDS * BLOCKS_PER_SECOND);
  const blocks = processor.readable.getReader();
  const poll = setInterval(followTrack, POLL_MS);
  const backlog = new Backlog(() => {
    clearInterval(poll);
    void blocks.cancel();
    clone.stop();
  });
  let [received, last] = [0, Infinity];

  function followTrack(): void {
    clone.enabled = track.enabled;
    if (hasEnded(track)) last = Math.min(last, processor.totalFrames);
    if (received >= last) backlog.end();
  }

  async function pump(): Promise<void> {
    for (let audio; (audio = (await blocks.read()).value); followTrack()) {
      if (processor.discardedFrames > 0) backlog.overflow();
      backlog.add(toBlock(audio));
      received++;
    }
  }
  pump().then(
    () => backlog.end(),
    (error) => backlog.end(error),
  );

  return {
    read() {
      const recorded = processor.totalFrames;
      return backlog.take(() => received >= recorded);
    },
    close: () => backlog.end(),
  };
}

/** Closes `audio`. */
function toBlock(audio: AudioData): Block {
  try {
    return { data: copyPlanes(audio, 'f32').map(({ data }) => data), sampleRate: audio.sampleRate };
  } finally {
    audio.close();
  }
}
