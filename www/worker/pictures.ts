// Sources and tensors as pictures that the page can keep.
import { Preprocessor, toImageData, type Source, type Spec } from 'tensorprep';
import { drawScene } from '../built-in/scene.js';
import { Problem, messageOf, needWebCodecs } from '../problem.js';

/** For `toImageData`: 0 is black, and 1 is white. */
export const UNIT_RANGE: Spec = { normalize: {} };

export async function pictureOf(source: Source, resize?: Spec['resize']): Promise<ImageData> {
  return toImageData(await new Preprocessor({ resize, dtype: 'uint8' }).run(source));
}

/** A copy to keep. Holding a camera's own frames would stall it. */
export function copyFrame({ frame }: { frame: VideoFrame }): Promise<ImageData> {
  return pictureOf(frame);
}

/** Hands `use` the photo, or without one the built-in sample. `kinds` says what the file should have been. */
export async function withPhoto<T>(file: File | undefined, kinds: string, use: (photo: Source) => Promise<T>) {
  needWebCodecs();
  try {
    return await use(file ?? drawScene(new OffscreenCanvas(1000, 840), 1));
  } catch (error) {
    if (!file) throw error;
    const { code } = error as { code?: string };
    if (code === 'decode') {
      throw new Problem(`“${file.name}” is damaged, or is not ${kinds} that this browser can read.`, 'file');
    }
    throw code === 'too-large'
      ? new Problem(`“${file.name}” is too large, or becomes so: ${messageOf(error)}.`, 'file')
      : error;
  }
}
