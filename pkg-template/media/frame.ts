// A decoded frame as PyAV would give it: in the colours of its file, and with square pixels.
import type { InputVideoTrack } from 'mediabunny';
import inlined from '../generated/media-inlined.js';
import * as glue from '../generated/media.js';
import { callFrames, onDemand } from '../runtime/core.js';
import { allocate } from '../runtime/tensor.js';
import { fromFrame, fromPixels, type ColorTags, type Picture } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';
import type { Headers, Siting } from './headers/types.js';

const callMedia = onDemand(glue, inlined);

/** How a track's frames are to be read. */
export interface Look {
  tags: ColorTags;
  siting: Siting;
  turns: number;
  flip: boolean;
}

export async function readLook(track: InputVideoTrack, headers: Headers): Promise<Look> {
  const { matrix, fullRange } = await track.getColorSpace();
  return {
    tags: { matrix: matrix ?? 'smpte170m', fullRange: fullRange ?? false, transfer: null },
    siting: await readSiting(track, headers),
    turns: (await track.getRotation()) / 90,
    flip: await track.getFlip(),
  };
}

/** FFmpeg's decoders of H.264, H.265 and AV1 go by the stream, and the others by the container. */
async function readSiting(track: InputVideoTrack, headers: Headers): Promise<Siting> {
  const codec = await track.getCodec();
  if (codec === 'avc' || codec === 'hevc') return 'left';
  // The sixth field of AV1's codec string ends in its chroma sample position.
  const position = codec === 'av1' ? (await track.getCodecParameterString())?.split('.')[5]?.at(-1) : undefined;
  if (position === '1' || position === '2') return position === '1' ? 'left' : 'top-left';
  return (await headers.siting?.(track)) ?? 'center';
}

export async function pictureOf(name: string, frame: VideoFrame, look: Look, yuv: YuvOptions): Promise<Picture> {
  const stored = fromFrame(name, frame, yuv, look.tags);
  const { description, content } = interpolatesChroma(stored) ? await toRgb(stored, look.siting) : stored;
  return { name, content, description: { ...description, turns: look.turns, flip: look.flip, display: undefined } };
}

/** Whether PyAV converts it in another way than the frame pass does. A GPU's NV12 stands for I420. */
function interpolatesChroma({ description: { format = '', height } }: Picture): boolean {
  return /^(i42.a?|nv12)$/.test(format) ? height % 2 === 1 : format.startsWith('i4');
}

async function toRgb({ name, description, content }: Picture, siting: Siting): Promise<Picture> {
  const { width, height } = description;
  callFrames((core) => core.checkPictureSize(name, width, height));
  const frame = content as VideoFrame;
  const bytes = allocate('uint8', [frame.allocationSize()]).data;
  const planes = await frame.copyTo(bytes);
  const { data } = allocate('uint8', [height, width, 3]);
  await callMedia((core) => core.yuvToRgb(name, { ...description, planes, byteLength: bytes.length }, siting, bytes, data));
  return fromPixels(name, { data, width, height, channels: 3 });
}
