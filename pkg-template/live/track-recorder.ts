// Sound from a `MediaStreamTrackProcessor`. These are the device's own samples. Web Audio runs by the clock of the
// output device, and drops or adds some when the two drift apart.
import { BACKLOG_SECONDS, Backlog, type Block } from './backlog.js';
import type { Reader } from './reader.js';
import { processTrack } from './tracks.js';

/** The shortest blocks are Web Audio's, of 128 samples. This allows for them at up to 96 kHz. */
const BLOCKS_PER_SECOND = 96_000 / 128;

export function recordTrack(track: MediaStreamTrack): Reader<Block> {
  const processor = processTrack<AudioData>(track, BACKLOG_SECONDS * BLOCKS_PER_SECOND);
  const blocks = processor.readable.getReader();
  const backlog = new Backlog(() => void blocks.cancel());
  let received = 0;

  // The processor empties its queue when the track ends, so it is read also while the loop is in a turn.
  async function pump(): Promise<void> {
    for (let audio; (audio = (await blocks.read()).value); received++) {
      if (processor.discardedFrames > 0) backlog.overflow();
      backlog.add(toBlock(audio));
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
    const data = Array.from({ length: audio.numberOfChannels }, (_, planeIndex) => {
      const channel = new Float32Array(audio.numberOfFrames);
      audio.copyTo(channel, { planeIndex, format: 'f32-planar' });
      return channel;
    });
    return { data, sampleRate: audio.sampleRate };
  } finally {
    audio.close();
  }
}
