// The planes of a frame where there is no `VideoFrame`, as in Node, whose decoders are those of @mediabunny/server.
import type { VideoSample } from 'mediabunny';
import { TensorprepError } from '../runtime/error.js';
import { MATRICES, type Description } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';

/** What `copyTo` of the sample gives when it is called with `options`. */
export interface SampleCopy {
  description: Description;
  options: VideoFrameCopyToOptions;
}

/** These decoders convert nothing, and report the stream's tags as FFmpeg reads them, which is how PyAV gets them. */
export function describeSample(sample: VideoSample, bitDepth: number, yuv: YuvOptions): SampleCopy {
  const { format, colorSpace, codedWidth: width, codedHeight: height } = sample;
  if (format) {
    const matrix = yuv.matrix ?? MATRICES[colorSpace.matrix ?? 'smpte170m'];
    const fullRange = yuv.fullRange ?? colorSpace.fullRange ?? false;
    return { description: { width, height, format: format.toLowerCase(), matrix, fullRange }, options: {} };
  }
  // @mediabunny/server 1.64 has no name for planar RGB, but can interleave it.
  if (colorSpace.matrix === 'rgb' && bitDepth === 8) {
    return { description: { width, height, format: 'rgbx' }, options: { format: 'RGBX' } };
  }
  const cause =
    "file's pixel format is none that the decoder hands over, which are YUV 4:2:0, 4:2:2, 4:4:4 and 8-bit RGB";
  throw new TensorprepError('unsupported', `${cause}; convert it with ffmpeg -pix_fmt yuv420p`);
}
