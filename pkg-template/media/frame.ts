// A decoded frame as PyAV would give it: in the colours of its file, and with square pixels.
import type { InputVideoTrack } from 'mediabunny';
import inlined from '../generated/media-inlined.js';
import * as glue from '../generated/media.js';
import { OwnBuild, callFrames } from '../runtime/core.js';
import { allocate } from '../runtime/tensor.js';
import { fromFrame, type ColorTags, type Picture, type WriteRect } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';
import type { Headers, Siting } from './headers/types.js';

const wasm = new OwnBuild(glue, inlined);

/** How a track's frames are to be read. */
export interface Look {
  tags: ColorTags;
  siting: Siting;
  turns: number;
  flip: boolean;
}

export async function readLook(track: InputVideoTrack, headers: Headers): Promise<Look> {
  // VP8 has only BT.601 in limited range, and FFmpeg ignores a container that says otherwise.
  const { matrix, fullRange } = (await track.getCodec()) === 'vp8' ? {} : await track.getColorSpace();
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

/** Reads the frames of one call. Each picture is valid until the next is asked for. */
export class FrameReader {
  #planes = new Uint8Array();

  constructor(private readonly look: Look) {}

  async picture(name: string, frame: VideoFrame, yuv: YuvOptions): Promise<Picture> {
    const { tags, turns, flip } = this.look;
    const stored = fromFrame(name, frame, yuv, tags);
    const { description, content } = interpolatesChroma(stored) ? await this.#asRgba(stored, frame) : stored;
    return { name, content, description: { ...description, turns, flip, display: undefined } };
  }

  /** Copies the planes. Only the part of them that a plan asks for is converted. */
  async #asRgba({ name, description }: Picture, frame: VideoFrame): Promise<Picture> {
    const { width, height } = description;
    callFrames((core) => core.checkPictureSize(name, width, height));
    const byteLength = frame.allocationSize();
    if (this.#planes.length !== byteLength) this.#planes = allocate('uint8', [byteLength]).data;
    const input = this.#planes;
    const source = { ...description, planes: await frame.copyTo(input), byteLength };
    const content: WriteRect = async (rect, into) => {
      await wasm.load();
      wasm.call((core) => core.yuvToRgba(name, source, this.look.siting, rect, input, into));
    };
    return { name, content, description: { width, height, format: 'rgba' } };
  }
}

/** Whether PyAV converts it in another way than the frame pass does. A GPU's NV12 stands for I420. */
function interpolatesChroma({ description: { format = '', height } }: Picture): boolean {
  return /^(i42.a?|nv12)$/.test(format) ? height % 2 === 1 : format.startsWith('i4');
}
