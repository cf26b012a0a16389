// Making transformers.js use our processors. It is never imported: its classes are found on the objects that it hands us.
import { readConfig, type HuggingFaceOptions } from '../configs/reading.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { HuggingFaceProcessor } from './processor.js';
import { inTheirTerms, pythonConfig, type RawImage, type Theirs } from './transformers-js.js';

/** The settings that transformers.js's own processors change for one call. */
const CALL_SETTINGS = ['do_image_splitting', 'return_row_col_info', 'num_crops'];

/** Classes whose models in transformers.js take other tensors than Python's. */
const UNLIKE_PYTHON: Record<string, string> = {
  LlavaOnevisionImageProcessor: 'its model there takes one picture, and no tiles',
  VitPoseImageProcessor: 'it takes no boxes there',
};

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
  const config = pythonConfig(theirs);
  const isNamed = Boolean(config.image_processor_type ?? config.feature_extractor_type);
  // A bundler may have put an underscore before the class's name, or a number after it.
  const { backend, processor = isNamed ? undefined : theirs.constructor.name.replace(/^_|\d+$/g, '') } = checkOptions(
    options,
    ['backend', 'processor'],
  );
  const reading = readConfig(config, { backend, processor });
  const name = reading?.name ?? '';
  if (Object.hasOwn(UNLIKE_PYTHON, name)) {
    throw reading!.refuseClass(`transformers.js cannot use Python's tensors: ${UNLIKE_PYTHON[name]}`);
  }
  const usual = new HuggingFaceProcessor(config, { backend, processor });

  return replaceCall(theirs, async (images: RawImage | RawImage[] | RawImage[][], second?: unknown) => {
    const given = name !== 'VitMatteImageProcessor' && isObject(second) ? second : {};
    const changes = CALL_SETTINGS.flatMap((key) => ((given[key] ?? null) === null ? [] : [[key, given[key]]]));
    const ours =
      changes.length > 0
        ? new HuggingFaceProcessor({ ...config, ...Object.fromEntries(changes) } as object, { backend, processor })
        : usual;
    const all = [images].flat(2);
    if (typeof all[0]?.toTensor !== 'function') throw mustBe('images', 'RawImages of transformers.js', all[0]);
    const result = await ours.run(
      images,
      name === 'VitMatteImageProcessor' ? { trimaps: second as RawImage } : undefined,
    );
    return inTheirTerms(result, name, theirs, all, given);
  });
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
  const undo = replaceCall(theirs, () => mark);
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

/** The hooks on each processor, of which the last is in use, over the `_call` that it had of its own. */
const hooks = new WeakMap<Theirs, { own?: PropertyDescriptor; calls: Theirs['_call'][] }>();

function replaceCall(theirs: Theirs, call: Theirs['_call']): () => void {
  if (!hooks.get(theirs)?.calls.length)
    hooks.set(theirs, { own: Object.getOwnPropertyDescriptor(theirs, '_call'), calls: [] });
  const { own, calls } = hooks.get(theirs)!;
  const install = () => {
    const descriptor = calls.length > 0 ? { value: calls.at(-1), configurable: true, writable: true } : own;
    if (descriptor) Object.defineProperty(theirs, '_call', descriptor);
    else Reflect.deleteProperty(theirs, '_call');
  };
  calls.push(call);
  install();
  return () => {
    if (!calls.includes(call)) return;
    calls.splice(calls.indexOf(call), 1);
    install();
  };
}
