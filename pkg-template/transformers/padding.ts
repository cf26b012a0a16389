// Workarounds for transformers.js 4.3.2, whose pipelines and post-processing do not expect Python's padding. Without
// them, boxes would shift and images would gain borders.
import type { ResolvedConfig } from '../configs/resolve.js';
import { readPad } from '../configs/steps.js';
import { TensorprepError } from '../runtime/error.js';
import { roundUp } from '../runtime/geometry.js';
import type { JsResult, JsTensor, JsProcessor } from './transformers-js.js';

/** The classes whose pictures cannot be padded to the largest of a batch, and why. */
const NO_BATCH_PADDING: Record<string, string> = {
  GroundingDinoImageProcessor: 'its pipeline leaves the mask of that padding out',
  PixtralImageProcessor: 'it would count tokens for that padding',
};

/** Crops or refuses padding that the enclosing processor or pipeline of transformers.js would mishandle. */
export function adaptPadding(result: JsResult, resolved: ResolvedConfig): JsResult {
  const { name, settings } = resolved;
  const [[height, width], ...others] = result.reshaped_input_sizes;
  if (Object.hasOwn(NO_BATCH_PADDING, name) && others.some((size) => size[0] !== height || size[1] !== width)) {
    const cause = `images would be padded to one size, but in transformers.js ${NO_BATCH_PADDING[name]}`;
    throw new TensorprepError('unsupported', `${cause}; pass them one at a time`);
  }
  if (name === 'Sapiens2ImageProcessor' && settings.flag('do_pad')) {
    throw settings.refuse('do_pad', 'transformers.js would stretch that padding over the picture');
  }
  const pad = name === 'Swin2SRImageProcessor' && readPad(resolved);
  if (!pad || !('pastMultipleOf' in pad)) return result;
  // Python pads by a whole window even where a side is already a multiple, so that excess is cropped here.
  const needed = (axis: number) => Math.max(...result.original_sizes.map((size) => size[axis]));
  const [rows, columns] = [0, 1].map((axis) => roundUp(needed(axis), pad.pastMultipleOf));
  return { ...result, pixel_values: result.pixel_values.slice(null, null, [0, rows], [0, columns]) };
}

export interface Pipeline {
  model(inputs: JsResult): Promise<{ reconstruction: JsTensor }>;
}

export type Call = (this: Pipeline, images: unknown, ...rest: unknown[]) => Promise<unknown>;

/** Grounding DINO's pipeline runs its model on each image separately, so passing one at a time avoids padding. */
function oneAtATime(pipeline: Pipeline, original: Call): Call {
  return async (images, ...rest) => {
    if (!Array.isArray(images)) return original.call(pipeline, images, ...rest);
    const results = [];
    for (const image of images) results.push(await original.call(pipeline, image, ...rest));
    return results;
  };
}

/** Crops the upscaled mirror padding off each image that Swin2SR returns. */
function withoutBorder(pipeline: Pipeline, original: Call): Call {
  const model = async (inputs: JsResult) => {
    const outputs = await pipeline.model(inputs);
    const scale = outputs.reconstruction.dims[3] / inputs.pixel_values.dims[3];
    const pictures = inputs.original_sizes.map(([height, width], index) =>
      outputs.reconstruction.slice(index, null, [0, scale * height], [0, scale * width]),
    );
    return { ...outputs, reconstruction: pictures };
  };
  return (...parameters) =>
    original.apply(Object.create(pipeline, { model: { value: model } }) as Pipeline, parameters);
}

/** A pipeline's `original` call, with the workaround that its processor's class needs. */
export function withPaddingFixed(pipeline: Pipeline, original: Call, { name }: ResolvedConfig): Call {
  if (name === 'GroundingDinoImageProcessor') return oneAtATime(pipeline, original);
  return name === 'Swin2SRImageProcessor' ? withoutBorder(pipeline, original) : original;
}

type PostProcess = (outputs: unknown, threshold: unknown, sizes?: number[][] | null, ...rest: unknown[]) => unknown;

/** OWLv2's boxes are relative to the padded square, so this passes that square as each target size if `pads()`. */
export function postProcessOnSquares(jsProcessor: JsProcessor, pads: () => boolean): PostProcess {
  const { post_process_object_detection: original } = Object.getPrototypeOf(jsProcessor) as Record<string, PostProcess>;
  return (outputs, threshold, sizes, ...rest) => {
    if (!pads()) return original.call(jsProcessor, outputs, threshold, sizes, ...rest);
    if (!sizes) {
      const advice = 'pass the sizes of the pictures, and leave `percentage` off';
      throw new TensorprepError(
        'unsupported',
        `OWLv2's boxes cannot be given as shares of a padded picture; ${advice}`,
      );
    }
    const squares = sizes.map((size) => size.map(() => Math.max(...size)));
    return original.call(jsProcessor, outputs, threshold, squares, ...rest);
  };
}
