// Monkey-patches transformers.js 4.3.2 to use our processors. That library is never imported: its classes are reached
// through the objects that the caller passes.
import { resolveConfig, type HuggingFaceOptions } from '../configs/resolve.js';
import { BASE_DEFAULTS } from '../configs/traits.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { Attachment, type AttachmentContext } from './attachment.js';
import { replaceMethod, watchFields } from './hooks.js';
import { postProcessOnSquares, withPaddingFixed, type Call, type Pipeline } from './padding.js';
import { withOurDecoders } from './pipeline-files.js';
import { pythonConfig } from './js-settings.js';
import type { JsProcessor } from './transformers-js.js';

/** A pipeline, or any of the processors inside one. */
interface ProcessorOwner {
  config?: Record<string, unknown>;
  processor?: ProcessorOwner;
  image_processor?: ProcessorOwner;
  video_processor?: ProcessorOwner;
  frame_processor?: ProcessorOwner;
}

/**
 * Makes a pipeline, a processor, or an image or video processor of transformers.js 4 get its tensors from a
 * `HuggingFaceProcessor`, and returns the function that undoes that. A pipeline's files and URLs also get Pillow's
 * pixels. Throws `'unsupported'` for a config that cannot be reproduced, and for a version that is not built as 4 is.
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
  const processor = (target as ProcessorOwner).processor ?? (target as ProcessorOwner);
  // Its only video processor, EmbeddingGemma2's, samples frames and passes them to an image processor.
  const frameProcessor = (processor.video_processor ?? processor).frame_processor;
  const imageProcessor = processor.image_processor ?? (frameProcessor ? undefined : processor);
  const [images, frames] = [imageProcessor, frameProcessor].map((found) => found && checkCanHook(found));
  const given = checkOptions(options, ['backend', 'processor']);

  const undos: (() => void)[] = [];
  const undo = () => undos.forEach((each) => each());
  const hook = (jsProcessor: JsProcessor, context: Omit<AttachmentContext, 'assigned'>) => {
    const watch = watchFields(jsProcessor);
    undos.push(watch.undo);
    const attachment = new Attachment(jsProcessor, { ...context, assigned: watch.assigned });
    const { resolved } = attachment.read();
    undos.push(replaceMethod(jsProcessor, '_call', attachment.call.bind(attachment)));
    if ('preprocess' in jsProcessor)
      undos.push(replaceMethod(jsProcessor, 'preprocess', attachment.preprocess.bind(attachment)));
    if (resolved.name === 'Owlv2ImageProcessor') {
      const pads = () => attachment.read().resolved.appliesStep('do_pad');
      undos.push(replaceMethod(jsProcessor, 'post_process_object_detection', postProcessOnSquares(jsProcessor, pads)));
    }
    const { _call: original } = Object.getPrototypeOf(target) as { _call?: Call };
    if (target === processor || !original) return;
    const pipeline = target as unknown as Pipeline;
    const call = withOurDecoders(pipeline, withPaddingFixed(pipeline, original, resolved));
    undos.push(replaceMethod(target, '_call', call));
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

/** A config that makes Gemma 4's image class process each frame as Python's video class does. */
function configOfFrames({ config }: JsProcessor): Record<string, unknown> {
  const { traits } = resolveConfig({}, { processor: 'EmbeddingGemma2VideoProcessor' })!;
  return { ...BASE_DEFAULTS, ...traits.defaults, ...config, image_processor_type: 'Gemma4ImageProcessor' };
}

/**
 * The constructor's name, if the config names no class. A bundler may have added a prefix or suffix, or minified it.
 */
function nameIfUnnamed({ config, constructor }: JsProcessor): string | undefined {
  if (config.image_processor_type ?? config.feature_extractor_type) return undefined;
  return /^_?(\w*(?:ImageProcessor|FeatureExtractor))\d*$/.exec(constructor.name)?.[1];
}

function checkCanHook(owner: ProcessorOwner): JsProcessor {
  const found = owner as JsProcessor;
  // Models and tokenizers are also callable and have a config, so look for `preprocess`. Gemma 4's class lacks that,
  // and is recognised by `pooling_kernel_size`.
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

/** Tests that calling the processor reaches `_call`. In a version where it does not, the call's result is discarded. */
function goesThroughCall(jsProcessor: JsProcessor): boolean {
  if (typeof jsProcessor._call !== 'function' || !Object.isExtensible(jsProcessor)) return false;
  const sentinel = Symbol();
  const undo = replaceMethod(jsProcessor, '_call', () => sentinel);
  try {
    const result = jsProcessor();
    Promise.resolve(result).catch(() => {});
    return result === sentinel;
  } catch {
    return false;
  } finally {
    undo();
  }
}
