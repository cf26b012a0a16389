// Makes a pipeline of transformers.js 4.3.2 read files and URLs with our decoders, in place of a canvas or sharp.
import { Preprocessor } from '../frames/preprocessor.js';
import { TensorprepError, causedBy, classOf } from '../runtime/error.js';
import { isFile, readIfSupported } from '../sources/file.js';
import type { FileSource } from '../sources/types.js';
import type { Call, Pipeline } from './padding.js';
import type { RawImage } from './transformers-js.js';

interface RawImageClass {
  new (data: Uint8ClampedArray, width: number, height: number, channels: number): RawImage;
  /** It fetches a URL, and passes that or a Blob to `this.fromBlob`. */
  read(input: unknown): Promise<RawImage>;
  fromBlob(blob: Blob): Promise<RawImage>;
}

/** One black pixel, as a GIF. */
const PIXEL = 'GIF89a\x01\0\x01\0\x80\0\0\0\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0;';

const isFileOrUrl = (input: unknown) => isFile(input) || /^(String|URL)$/.test(classOf(input));

/** `call`, with each file or URL among its images decoded as Python's pipelines do it: upright, and to RGB. */
export function withOurDecoders(pipeline: Pipeline, call: Call): Call {
  let imageClass: RawImageClass | undefined;
  return async (images, ...rest) => {
    if (![images].flat().some(isFileOrUrl)) return call.call(pipeline, images, ...rest);
    const Image = (imageClass ??= await findImageClass(pipeline, rest));
    const reader = Object.create(Image, { fromBlob: { value: (blob: Blob) => decode(Image, blob) } }) as RawImageClass;
    const read = (image: unknown, index: number) =>
      (isFile(image) ? decode(Image, image) : reader.read(image)).catch((cause) => {
        if (!(cause instanceof TensorprepError && Array.isArray(images))) throw cause;
        throw causedBy(cause, cause.code, `images[${index}] cannot be read`);
      });
    const decoded = await Promise.all(
      [images].flat().map((image, index) => (isFileOrUrl(image) ? read(image, index) : image)),
    );
    return call.call(pipeline, Array.isArray(images) ? decoded : decoded[0], ...rest);
  };
}

async function decode(Image: RawImageClass, file: FileSource): Promise<RawImage> {
  const bytes = await readIfSupported('source', file);
  if (!bytes) return Image.fromBlob('size' in file ? file : new Blob([file as BufferSource]));
  const { data, dims } = await new Preprocessor({ dtype: 'uint8', layout: 'nhwc' }).run(bytes);
  return new Image(new Uint8ClampedArray(data.buffer), dims[2], dims[1], 3);
}

/**
 * A pipeline takes pixels only as its own `RawImage`, and has no reference to that class. So it is given a picture of
 * one pixel, and a processor that stops it with the image that it has made.
 */
async function findImageClass(pipeline: Pipeline, rest: unknown[]): Promise<RawImageClass> {
  let image: RawImage | undefined;
  const processor = (images: RawImage | RawImage[]) => {
    [image] = [images].flat();
    throw new Error('stopped');
  };
  const { _call: original } = Object.getPrototypeOf(pipeline) as { _call: Call };
  const file = new Blob([Uint8Array.from(PIXEL, (byte) => byte.charCodeAt(0))]);
  try {
    await original.call(Object.create(pipeline, { processor: { value: processor } }) as Pipeline, file, ...rest);
  } catch (error) {
    if (!image) throw error;
  }
  return image!.constructor as RawImageClass;
}
