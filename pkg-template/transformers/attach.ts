// Making transformers.js use our processors. It is never imported: its classes are found on the objects that it hands us.
import { readConfig, type HuggingFaceOptions } from '../configs/reading.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { replaceMethod } from './hooks.js';
import { HuggingFaceProcessor } from './processor.js';
import { checkIsUsable, inTheirTerms, onSquares, pythonConfig, type RawImage, type Theirs } from './transformers-js.js';

/**
 * Makes a pipeline, a processor or an image processor of transformers.js 4 get its tensors from a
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
  const theirs = findImageProcessor(target);
  const given = checkOptions(options, ['backend', 'processor']);
  const choices = { ...given, processor: given.processor ?? nameIfUnnamed(theirs) };
  // Apps change a processor's fields as they run, so the config is read for each call.
  const read = (callOptions: Record<string, unknown>) => {
    const config = pythonConfig(theirs, callOptions);
    const reading = readConfig(config, choices);
    if (reading) checkIsUsable(reading);
    return { reading, ours: new HuggingFaceProcessor(config, choices) };
  };
  const { reading } = read({});
  const name = reading?.name ?? '';
  const takesTrimaps = name === 'VitMatteImageProcessor';

  const call = async (images: RawImage | RawImage[] | RawImage[][], second?: unknown) => {
    const all = [images].flat(2);
    if (typeof all[0]?.toTensor !== 'function') throw mustBe('images', 'RawImages of transformers.js', all[0]);
    const callOptions = !takesTrimaps && isObject(second) ? second : {};
    const result = await read(callOptions).ours.run(images, takesTrimaps ? { trimaps: second as RawImage } : undefined);
    return inTheirTerms(result, name, theirs, all, callOptions);
  };
  const undos = [replaceMethod(theirs, '_call', call)];
  if (name === 'Owlv2ImageProcessor' && reading?.does('do_pad')) {
    undos.push(replaceMethod(theirs, 'post_process_object_detection', onSquares(theirs)));
  }
  return () => undos.forEach((undo) => undo());
}

/** The name of its class, if its config has none. A bundler may have decorated that name, or minified it. */
function nameIfUnnamed({ config, constructor }: Theirs): string | undefined {
  if (config.image_processor_type ?? config.feature_extractor_type) return undefined;
  return /^_?(\w*(?:ImageProcessor|FeatureExtractor))\d*$/.exec(constructor.name)?.[1];
}

function findImageProcessor(target: unknown): Theirs {
  if (typeof target !== 'function' && !isObject(target))
    throw mustBe('target', 'a pipeline or a processor of transformers.js', target);
  type Holder = { processor?: Holder; image_processor?: Holder };
  const processor = (target as Holder).processor ?? (target as Holder);
  const found = (processor.image_processor ?? processor) as Theirs;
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
