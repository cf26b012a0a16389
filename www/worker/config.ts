import { Preprocessor, fromHuggingFace, fromTimm, toImageData } from 'tensorprep';
import { drawScene } from '../scene.js';

export type ReaderOptions = Parameters<typeof fromHuggingFace>[1];

export async function run(config: object, isTimm: boolean, options: ReaderOptions, photo?: Blob) {
  const spec = isTimm ? fromTimm(config) : fromHuggingFace(config, options);
  const tensor = await new Preprocessor(spec).run(photo ?? drawScene(new OffscreenCanvas(1280, 720), 1));
  return { spec, picture: toImageData(tensor, spec), dims: tensor.dims };
}
