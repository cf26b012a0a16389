// A decoded frame as PyAV would give it: in the colours of its file, and with square pixels.
import { VideoSample } from 'mediabunny';
import binary from '../generated/media-binary.js';
import * as glue from '../generated/media.js';
import { framesWasm } from '../runtime/core.js';
import { TensorprepError } from '../runtime/error.js';
import type { Rect } from '../runtime/geometry.js';
import { Wasm } from '../runtime/loader.js';
import { allocate } from '../runtime/tensor.js';
import { MATRICES, fromFrame, type Description, type Picture } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';
import type { FrameFormat } from './frame-format.js';
import { describeSample } from './sample.js';

const wasm = /* @__PURE__ */ new Wasm<typeof glue>();

/** A browser's frame, or mediabunny's own where there is no `VideoFrame`. */
export type Frame = VideoFrame | VideoSample;

/** A picture whose planes are in memory. */
type CopiedPicture = Picture & { content: Uint8Array };

/** Reads the frames of one call. Each picture is valid until the next is asked for. */
export class FrameReader {
  #planes = new Uint8Array();

  constructor(private readonly frameFormat: FrameFormat) {}

  async picture(name: string, frame: Frame, yuv: YuvOptions): Promise<Picture> {
    const { turns, flip } = this.frameFormat;
    checkFrame(frame, this.frameFormat, yuv);
    const { description, content } = await (frame instanceof VideoSample
      ? this.#fromSample(name, frame, yuv)
      : this.#fromFrame(name, frame, yuv));
    return { name, content, description: { ...description, turns, flip, display: undefined } };
  }

  async #fromFrame(name: string, frame: VideoFrame, yuv: YuvOptions): Promise<Picture> {
    const stored = fromFrame(name, frame, remainingOptions(frame, this.frameFormat, yuv), this.frameFormat.tags);
    return this.#needsRgba(stored) ? this.#asRgba(await this.#copy(name, stored.description, frame)) : stored;
  }

  async #fromSample(name: string, sample: VideoSample, yuv: YuvOptions): Promise<Picture> {
    const { description, options } = describeSample(sample, this.frameFormat.bitDepth, yuv);
    const stored = await this.#copy(name, description, sample, options);
    return this.#needsRgba(stored) ? this.#asRgba(stored) : stored;
  }

  #needsRgba(picture: Picture): boolean {
    return this.frameFormat.isInterlaced || interpolatesChroma(picture);
  }

  async #copy(
    name: string,
    description: Description,
    frame: Frame,
    options?: VideoFrameCopyToOptions,
  ): Promise<CopiedPicture> {
    framesWasm.call((core) => core.checkPictureSize(name, description.width, description.height));
    const byteLength = frame.allocationSize(options);
    if (this.#planes.length !== byteLength) this.#planes = allocate('uint8', [byteLength]).data;
    const content = this.#planes;
    return { name, description: { ...description, planes: await frame.copyTo(content, options), byteLength }, content };
  }

  /** Unless the planes are interlaced, only the part that a plan asks for is converted. */
  async #asRgba({ name, description: source, content: input }: CopiedPicture): Promise<Picture> {
    const { width, height } = source;
    await wasm.load(glue, binary);
    const convert = (picture: Description, rect: Rect, into: Uint8Array) =>
      wasm.call((core) => core.yuvToRgba(name, picture, this.frameFormat.siting, rect, input, into));
    const rgba = { width, height, format: 'rgba' };
    if (!this.frameFormat.isInterlaced)
      return { name, description: rgba, content: async (rect, into) => convert(source, rect, into) };

    // Each field has its own rows of chroma. Read two rows at a time, the same bytes are the two fields side by side.
    const fields = { width: 2 * width, height: height / 2 };
    const planes = source.planes!.map(({ offset, stride }) => ({ offset, stride: 2 * stride }));
    const content = allocate('uint8', [height, width, 4]).data;
    convert({ ...source, ...fields, planes }, { x: 0, y: 0, ...fields }, content);
    return { name, description: { ...rgba, byteLength: content.length }, content };
  }
}

/** Whether PyAV converts it in another way than the frame pass does. A GPU's NV12 stands for I420. */
function interpolatesChroma({ description: { format = '', height } }: Picture): boolean {
  return /^(i42.a?|nv12)$/.test(format) ? height % 2 === 1 : format.startsWith('i4');
}

/** Refuses a frame from which PyAV's cannot be made. */
function checkFrame({ format, visibleRect }: Frame, frameFormat: FrameFormat, yuv: YuvOptions): void {
  const { stored, hasSquarePixels, bitDepth, otherMatrix } = frameFormat;
  if (otherMatrix !== undefined && !yuv.matrix) {
    const remedy = 'convert it to BT.709 with ffmpeg, or pass the nearest as options.matrix';
    throw unsupported(
      `file's matrix is number ${otherMatrix} of H.273, and none of BT.601, BT.709 and BT.2020`,
      remedy,
    );
  }
  if (bitDepth > 8 && !/P1[02]$/.test(format ?? '')) {
    const cause = `file has ${bitDepth} bits a sample, which the decoder does not hand over`;
    throw unsupported(cause, 'convert it with ffmpeg -pix_fmt yuv420p');
  }
  if (frameFormat.isInterlaced && !(/^(I420|NV12)$/.test(format ?? '') && stored.height % 4 === 0)) {
    const cause = "file is interlaced, and its fields cannot be converted apart from the decoder's frames";
    throw unsupported(cause, 'deinterlace it with ffmpeg -vf yadif');
  }
  if (!hasSquarePixels && (visibleRect!.width !== stored.width || visibleRect!.height !== stored.height)) {
    const cause = "file's pixels are not square, and this browser's decoder rescales them";
    throw unsupported(cause, 'convert it with ffmpeg -vf setsar=1');
  }
}

/** What is left of the caller's options once the decoder has done its own conversion, if any. */
function remainingOptions({ format, colorSpace }: VideoFrame, frameFormat: FrameFormat, yuv: YuvOptions): YuvOptions {
  const { tags, stored, isMatrixInStream } = frameFormat;
  if (tags.matrix === 'rgb') return yuv;
  if (/^(I4|NV12)/.test(format ?? '')) {
    // No browser guesses full range, so it has expanded the samples to it, as WebKit asks VideoToolbox to.
    if (!colorSpace.fullRange || tags.fullRange) return yuv;
    if (yuv.fullRange) throw cannotApply('fullRange');
    return { ...yuv, fullRange: true };
  }

  // Firefox 153 leaves YUV's tags on what it has converted. It takes all for limited range, and no tag for BT.709.
  const isFirefoxRgb = format !== null && colorSpace.matrix !== null && colorSpace.matrix !== 'rgb';
  const own = MATRICES[tags.matrix!];
  const used = isFirefoxRgb ? { matrix: isMatrixInStream ? own : 'bt709', fullRange: false } : { ...tags, matrix: own };
  for (const key of ['matrix', 'fullRange'] as const) {
    if (yuv[key] !== undefined && yuv[key] !== used[key]) throw cannotApply(key);
  }
  const converts = "this browser's decoder converts its frames to RGB";
  if ((yuv.matrix ?? own) !== used.matrix) {
    throw unsupported(`file names no matrix, and ${converts} by BT.709`, 'tag it with ffmpeg -colorspace smpte170m');
  }
  if ((yuv.fullRange ?? tags.fullRange) !== used.fullRange) {
    const remedy =
      'convert it with ffmpeg -vf scale=out_range=tv -pix_fmt yuv420p, or accept that with fullRange: false';
    throw unsupported(`file is in full range, and ${converts} as limited`, remedy);
  }
  if (stored.height % 2) {
    throw unsupported(`file has an odd height, and ${converts} unlike PyAV`, 'crop it to an even one with ffmpeg');
  }
  return {};
}

function cannotApply(option: keyof YuvOptions): TensorprepError {
  const cause = `options.${option} cannot be applied to frames that this browser's decoder has already converted`;
  return unsupported(cause, 'leave it out, and tag the file with ffmpeg');
}

function unsupported(cause: string, remedy: string): TensorprepError {
  return new TensorprepError('unsupported', `${cause}; ${remedy}`);
}
