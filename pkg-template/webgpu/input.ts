// Chooses how a source reaches the GPU: as bytes in a storage buffer, or as a texture that the browser fills.
import type { CopyPlan } from '../generated/frames.js';
import { TensorprepError } from '../runtime/error.js';
import type { Description, PictureSource, Staging } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';
import type { Gpu } from './device.js';
import { inputKindOf, textureSize, type Job } from './dispatcher.js';
import { keepsStraightAlpha } from './straight-alpha.js';

export interface GpuInput {
  /** Its name in error messages. */
  name: string;
  description: Description;
  /** Returns what the dispatcher uploads or imports. `copy` says which bytes the plan needs. */
  read(copy: CopyPlan): Promise<Job['image']>;
}

/**
 * A bitmap becomes a texture if that keeps its exact colours, and a video frame does with `zeroCopy`. Everything else
 * is read as bytes, as on the CPU.
 */
export async function inputOf(
  gpu: Gpu,
  pictureSource: PictureSource,
  yuv: YuvOptions,
  zeroCopy: boolean,
  staging: Staging,
): Promise<GpuInput> {
  const { name } = pictureSource;
  const image = await pictureSource.image?.();
  if (image && !('description' in image)) {
    const isFrame = inputKindOf(image) === 'video';
    if (isFrame && zeroCopy) refuseOverrides(name, yuv);
    if (isFrame ? zeroCopy : await keepsStraightAlpha(gpu))
      return { name, description: textureSize(image), read: async () => image };
  }
  const picture = await pictureSource.picture(yuv);
  const read = async (copy: CopyPlan) => {
    const bytes = await staging.read(picture, copy);
    if (bytes.length >= copy.bytes) return bytes.subarray(0, copy.bytes);
    throw new TensorprepError('invalid-argument', `${name}.data was detached or shrunk while the call was pending`);
  };
  return { name, description: picture.description, read };
}

function refuseOverrides(name: string, { matrix, fullRange }: YuvOptions): void {
  if (matrix === undefined && fullRange === undefined) return;
  const message = `options.${matrix ? 'matrix' : 'fullRange'} cannot be applied to ${name}`;
  throw new TensorprepError(
    'unsupported',
    `${message}, whose colours the browser converts under zeroCopy; leave one out`,
  );
}
