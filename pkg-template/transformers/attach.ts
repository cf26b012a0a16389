// Making transformers.js use our processors. It is never imported: its classes are found on the objects that it hands us.
import { readConfig, type HuggingFaceOptions } from '../configs/reading.js';
import { BASE } from '../configs/row.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { Attachment, type Placement } from './attachment.js';
import { replaceMethod, watchFields } from './hooks.js';
import { onSquares, pipelineCall, type Pipeline } from './padding.js';
import { pythonConfig } from './their-settings.js';
import type { Theirs } from './transformers-js.js';

/** A pipeline, or any of the processors inside one. */
interface Holder {
  config?: Record<string, unknown>;
  processor?: Holder;
  image_processor?: Holder;
  video_processor?: Holder;
  frame_processor?: Holder;
}

/**
 * Makes a pipeline, a processor, or an image or video processor of transformers.js 4 get its tensors from a
 * `HuggingFaceProcessor`, and returns the function that undoes that. Throws `'unsupported'` for a config that cannot be
 * reproduced, and for a version that is not built as 4 is.
 *
 * @example
 * ```ts
 * // As it is in an app: attach(await pipeline('image-classification', 'Xenova/vit-base-patch16-224')).
 * try {
 *   attach({ processor: {} });
 * } catch (error) {
 *   console.log((error as TensorprepError).code); // 'unsupported'
 * }
 * ```
 */
export function attach(target: object, options?: HuggingFaceOptions): () => void {
  if (typeof target !== 'function' && !isObject(target))
    throw mustBe('target', 'a pipeline or a processor of transformers.js', target);
  const processor = (target as Holder).processor ?? (target as Holder);
  // Its one video processor, which is EmbeddingGemma2's, picks frames and hands them to an image processor.
  const ofFrames = (processor.video_processor ?? processor).frame_processor;
  const ofPictures = processor.image_processor ?? (ofFrames ? undefined : processor);
  const [images, frames] = [ofPictures, ofFrames].map((found) => found && checkCanHook(found));
  const given = checkOptions(options, ['backend', 'processor']);

  const undos: (() => void)[] = [];
  const undo = () => undos.forEach((each) => each());
  const hook = (theirs: Theirs, placement: Omit<Placement, 'assigned'>) => {
    const watch = watchFields(theirs);
    undos.push(watch.undo);
    const ours = new Attachment(theirs, { ...placement, assigned: watch.assigned });
    const { reading } = ours.read();
    undos.push(replaceMethod(theirs, '_call', ours.call.bind(ours)));
    if ('preprocess' in theirs) undos.push(replaceMethod(theirs, 'preprocess', ours.preprocess.bind(ours)));
    if (reading.name === 'Owlv2ImageProcessor') {
      const pads = () => ours.read().reading.does('do_pad');
      undos.push(replaceMethod(theirs, 'post_process_object_detection', onSquares(theirs, pads)));
    }
    const call = target !== processor && pipelineCall(target as unknown as Pipeline, reading);
    if (call) undos.push(replaceMethod(target, '_call', call));
  };
  try {
    if (images) {
      const isInner = images !== (target as unknown);
      const config = () => pythonConfig(images, isInner && isObject(processor.config) ? processor.config : undefined);
      hook(images, { config, options: { ...given, processor: given.processor ?? nameIfUnnamed(images) }, isInner });
    }
    if (frames) hook(frames, { config: () => configOfFrames(frames), options: {}, isInner: true });
  } catch (error) {
    undo();
    throw error;
  }
  return undo;
}

/** The config for Gemma 4's image class that treats each frame as the video class does. */
function configOfFrames({ config }: Theirs): Record<string, unknown> {
  const { row } = readConfig({}, { processor: 'EmbeddingGemma2VideoProcessor' })!;
  return { ...BASE, ...row.defaults, ...config, image_processor_type: 'Gemma4ImageProcessor' };
}

/** The name of its class, if its config has none. A bundler may have decorated that name, or minified it. */
function nameIfUnnamed({ config, constructor }: Theirs): string | undefined {
  if (config.image_processor_type ?? config.feature_extractor_type) return undefined;
  return /^_?(\w*(?:ImageProcessor|FeatureExtractor))\d*$/.exec(constructor.name)?.[1];
}

function checkCanHook(holder: Holder): Theirs {
  const found = holder as Theirs;
  // A model and a tokenizer are called in the same way, and have a config too. Gemma 4's class has no `preprocess`.
  const takesPictures = typeof found === 'function' && ('preprocess' in found || 'pooling_kernel_size' in found);
  if (!takesPictures || !isObject(found.config) || !goesThroughCall(found)) {
    const needs = 'an image processor that has a config and is called through _call, as in transformers.js 4';
    throw new TensorprepError(
      'unsupported',
      `target must be or have ${needs}; it is not a version that can be hooked, or takes no pictures`,
    );
  }
  return found;
}

/** Tries the hook out. In a version that is built otherwise, the call does something else, and its result is dropped. */
function goesThroughCall(theirs: Theirs): boolean {
  if (typeof theirs._call !== 'function' || !Object.isExtensible(theirs)) return false;
  const mark = Symbol();
  const undo = replaceMethod(theirs, '_call', () => mark);
  try {
    const result = theirs();
    Promise.resolve(result).catch(() => {});
    return result === mark;
  } catch {
    return false;
  } finally {
    undo();
  }
}
