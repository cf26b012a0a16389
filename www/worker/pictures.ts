// Sources and tensors as pictures that the page can keep.
import { Preprocessor, toImageData, type Source, type Spec } from 'tensorprep';
import { drawScene } from '../built-in/scene.js';
import { needWebCodecs } from '../problem.js';
import { readingFile } from './file-problems.js';

/** For `toImageData`: 0 is black, and 1 is white. */
export const UNIT_RANGE: Spec = { normalize: {} };

export async function pictureOf(source: Source, resize?: Spec['resize']): Promise<ImageData> {
  return toImageData(await new Preprocessor({ resize, dtype: 'uint8' }).run(source));
}

/** Hands `read` the photo, or without one the built-in sample. `kind` is what the file should have been. */
export function withPhoto<T>(file: File | undefined, kind: 'photo' | 'raster', read: (photo: Source) => Promise<T>) {
  needWebCodecs();
  return file ? readingFile(file, kind, () => read(file)) : read(drawScene(new OffscreenCanvas(1000, 840), 1));
}
