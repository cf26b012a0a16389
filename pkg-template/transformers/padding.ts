// Python pads where the rest of transformers.js 4.3.2 does not expect it, which would move boxes and add borders.
import type { Reading } from '../configs/reading.js';
import { readPad } from '../configs/steps.js';
import { TensorprepError } from '../runtime/error.js';
import { roundUp } from './tensors.js';
import type { TheirResult, TheirTensor, Theirs } from './transformers-js.js';

/** The classes whose pictures cannot be padded to the largest of a batch, and why. */
const NO_BATCH_PADDING: Record<string, string> = {
  GroundingDinoImageProcessor: 'its pipeline leaves the mask of that padding out',
  PixtralImageProcessor: 'it would count tokens for that padding',
};

/** The result as the processor around an image processor needs it. */
export function forProcessor(result: TheirResult, reading: Reading): TheirResult {
  const { name, settings } = reading;
  const [[height, width], ...others] = result.reshaped_input_sizes;
  if (Object.hasOwn(NO_BATCH_PADDING, name) && others.some((size) => size[0] !== height || size[1] !== width)) {
    const cause = `images would be padded to one size, but in transformers.js ${NO_BATCH_PADDING[name]}`;
    throw new TensorprepError('unsupported', `${cause}; pass them one at a time`);
  }
  if (name === 'Sapiens2ImageProcessor' && settings.flag('do_pad')) {
    throw settings.refuse('do_pad', 'transformers.js would stretch that padding over the picture');
  }
  const pad = name === 'Swin2SRImageProcessor' && readPad(reading);
  if (!pad || !('pastMultipleOf' in pad)) return result;
  // Python adds a whole window to a side that is a multiple already.
  const needed = (axis: number) => Math.max(...result.original_sizes.map((size) => size[axis]));
  const [rows, columns] = [0, 1].map((axis) => roundUp(needed(axis), pad.pastMultipleOf));
  return { ...result, pixel_values: result.pixel_values.slice(null, null, [0, rows], [0, columns]) };
}

export interface Pipeline {
  model(inputs: TheirResult): Promise<{ reconstruction: TheirTensor }>;
}

type Call = (this: Pipeline, images: unknown, ...rest: unknown[]) => Promise<unknown>;

/** Grounding DINO's pipeline runs its model on each picture apart, so none needs padding. */
function oneAtATime(pipeline: Pipeline, own: Call): Call {
  return async (images, ...rest) => {
    if (!Array.isArray(images)) return own.call(pipeline, images, ...rest);
    const results = [];
    for (const image of images) results.push(await own.call(pipeline, image, ...rest));
    return results;
  };
}

/** Cuts what Swin2SR makes of the mirrored padding off each picture. */
function withoutBorder(pipeline: Pipeline, own: Call): Call {
  const model = async (inputs: TheirResult) => {
    const outputs = await pipeline.model(inputs);
    const scale = outputs.reconstruction.dims[3] / inputs.pixel_values.dims[3];
    const pictures = inputs.original_sizes.map(([height, width], index) =>
      outputs.reconstruction.slice(index, null, [0, scale * height], [0, scale * width]),
    );
    return { ...outputs, reconstruction: pictures };
  };
  return (...parameters) => own.apply(Object.create(pipeline, { model: { value: model } }) as Pipeline, parameters);
}

/** The `_call` that a pipeline of this class needs in place of its own, if any. */
export function pipelineCall(pipeline: Pipeline, { name }: Reading): Call | undefined {
  const { _call: own } = Object.getPrototypeOf(pipeline) as { _call?: Call };
  if (own && name === 'GroundingDinoImageProcessor') return oneAtATime(pipeline, own);
  return own && name === 'Swin2SRImageProcessor' ? withoutBorder(pipeline, own) : undefined;
}

type PostProcess = (outputs: unknown, threshold: unknown, sizes?: number[][] | null, ...rest: unknown[]) => unknown;

/** OWLv2's boxes are shares of the square that Python pads a picture to, if it `pads`. */
export function onSquares(theirs: Theirs, pads: () => boolean): PostProcess {
  const { post_process_object_detection: own } = Object.getPrototypeOf(theirs) as Record<string, PostProcess>;
  return (outputs, threshold, sizes, ...rest) => {
    if (!pads()) return own.call(theirs, outputs, threshold, sizes, ...rest);
    if (!sizes) {
      const advice = 'pass the sizes of the pictures, and leave `percentage` off';
      throw new TensorprepError(
        'unsupported',
        `OWLv2's boxes cannot be given as shares of a padded picture; ${advice}`,
      );
    }
    const squares = sizes.map((size) => size.map(() => Math.max(...size)));
    return own.call(theirs, outputs, threshold, squares, ...rest);
  };
}
