// Monkey-patches transformers.js 4.3.2 to use our processors. That library is never imported: its classes are reached
// through the objects that the caller passes.
import { resolveConfig, type HuggingFaceOptions } from '../configs/resolve.js';
import { BASE_DEFAULTS } from '../configs/traits.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { Attachment, type AttachmentContext } from './attachment.js';
import { replaceMethod, watchFields } from './hooks.js';
import type { JsExtractor } from './js-extractors.js';
import { postProcessOnSquares, withPaddingFixed, type Call, type Pipeline } from './padding.js';
import { withOurDecoders } from './pipeline-files.js';
import { withOurLoading } from './pipeline-sounds.js';
import { pythonConfig } from './js-settings.js';
import { SoundAttachment } from './sound-attachment.js';
import type { JsProcessor } from './transformers-js.js';

/** A pipeline, or any of the processors inside one. */
interface ProcessorOwner {
  config?: Record<string, unknown>;
  processor?: ProcessorOwner;
  image_processor?: ProcessorOwner;
  video_processor?: ProcessorOwner;
  frame_processor?: ProcessorOwner;
  feature_extractor?: ProcessorOwner;
}

/**
 * Makes a pipeline, a processor, an image or video processor, or a feature extractor of transformers.js 4 give Python's
 * tensors, and returns the function that undoes that. A pipeline's picture files and URLs also get Pillow's pixels.
 * Throws `'unsupported'` for a config that cannot be reproduced, and for a version that is not built as 4 is.
 *
 * Results keep the forms that its models were exported with: sizes are lists, DETR's mask is 64×64, that of Idefics3 is
 * `'bool'`, and SAM's prompts are scaled. Through a processor or a pipeline, Swin2SR is padded only up to a multiple,
 * and its pipeline cuts that border off. OWLv2's boxes are corrected for its padding. EmbeddingGemma2 still picks its
 * own frames from a `RawVideo`.
 *
 * Sound needs no `init()`. A pipeline also takes whatever `AudioPreprocessor.run` does, and loads it as FFmpeg does,
 * but still reads a sound's URL itself. Sound that Whisper would cut is `'too-large'`: give its pipeline
 * `chunk_length_s`. The options of a call are those that transformers.js reads, with Python's meaning. An extractor
 * that is attached alone ignores its `processor_class`.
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
  const extractor = [processor.feature_extractor, processor].find(canHookExtractor);
  const imageProcessor = processor.image_processor ?? (frameProcessor || extractor ? undefined : processor);
  const [images, frames] = [imageProcessor, frameProcessor].map((found) => found && checkCanHook(found));
  const given = checkOptions(options, ['backend', 'processor']);
  const pipeline = target as unknown as Pipeline;
  const pipelineCall = target === processor ? undefined : (Object.getPrototypeOf(target) as { _call?: Call })?._call;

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
    if (!pipelineCall) return;
    const call = withOurDecoders(pipeline, withPaddingFixed(pipeline, pipelineCall, resolved));
    undos.push(replaceMethod(target, '_call', call));
  };
  const hookSound = (jsExtractor: JsExtractor, hasPictures: boolean) => {
    const attachment = new SoundAttachment(jsExtractor, {
      named: hasPictures ? undefined : given.processor,
      fallbackName: nameOfClass(jsExtractor),
      outer: jsExtractor === processor ? undefined : (processor.config ?? {}),
    });
    undos.push(replaceMethod(jsExtractor, '_call', attachment.call.bind(attachment)));
    // The app may only ever pass pictures, so sound that cannot be reproduced is refused by the call that has some.
    if (hasPictures) return;
    if (given.backend !== undefined) throw mustBe('options.backend', 'left out for sound', given.backend);
    const readSpec = () => attachment.read().spec;
    readSpec();
    if (pipelineCall) undos.push(replaceMethod(target, '_call', withOurLoading(pipeline, pipelineCall, readSpec)));
  };
  try {
    if (images) {
      const isInner = images !== (target as unknown);
      const config = () => pythonConfig(images, isInner && isObject(processor.config) ? processor.config : undefined);
      hook(images, { config, options: { ...given, processor: given.processor ?? nameIfUnnamed(images) }, isInner });
    }
    if (frames) hook(frames, { config: () => configOfFrames(frames), options: {}, isInner: true });
    if (extractor) hookSound(extractor, Boolean(images ?? frames));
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

/** The constructor's name, if the config names no class. */
function nameIfUnnamed(jsProcessor: JsProcessor): string | undefined {
  const { config } = jsProcessor;
  return (config.image_processor_type ?? config.feature_extractor_type) ? undefined : nameOfClass(jsProcessor);
}

/** A bundler may have added a prefix or suffix to the name, or minified it. */
function nameOfClass({ constructor }: object): string | undefined {
  return /^_?(\w*(?:ImageProcessor|FeatureExtractor))\d*$/.exec(constructor.name)?.[1];
}

/**
 * Models and tokenizers are also callable and have a config, so this looks for `preprocess`. Gemma 4's class lacks that,
 * and is recognised by `pooling_kernel_size`.
 */
function takesPictures(owner: unknown): boolean {
  return typeof owner === 'function' && ('preprocess' in owner || 'pooling_kernel_size' in owner);
}

/** The config of a model, which has `forward`, or of a processor, which has `components`, may have a rate too. */
function canHookExtractor(owner: ProcessorOwner | undefined): owner is JsExtractor {
  const found = owner as JsExtractor;
  if (typeof found !== 'function' || takesPictures(found) || 'forward' in found || 'components' in found) return false;
  const { config } = found;
  return isObject(config) && Boolean(config.sampling_rate ?? config.feature_extractor_type) && goesThroughCall(found);
}

function checkCanHook(owner: ProcessorOwner): JsProcessor {
  const found = owner as JsProcessor;
  if (!takesPictures(found) || !isObject(found.config) || !goesThroughCall(found)) {
    const needs =
      'an image processor or a feature extractor that has a config and is called through _call, as in transformers.js 4';
    throw new TensorprepError(
      'unsupported',
      `target must be or have ${needs}; it is not a version that can be hooked, or takes neither pictures nor sound`,
    );
  }
  return found;
}

/** Tests that calling the processor reaches `_call`. In a version where it does not, the call's result is discarded. */
function goesThroughCall(jsProcessor: JsProcessor | JsExtractor): boolean {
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
