// Translates the settings of a transformers.js 4.3.2 image processor to Python's: its config, and the fields that the
// app has set on it.
import { pixtralOuterClass } from '../configs/outer.js';
import type { ResolvedConfig } from '../configs/resolve.js';
import { BASE_DEFAULTS } from '../configs/traits.js';
import { deepEqual } from '../frames/planner.js';
import { isObject } from '../runtime/arguments.js';
import { TensorprepError } from '../runtime/error.js';
import type { JsProcessor } from './transformers-js.js';

type Values = Record<string, unknown>;

/**
 * The config as in the model's file. Only Jina CLIP's constructor rewrites it, from open_clip's keys; this undoes that.
 */
function originalConfig({ config }: JsProcessor): Values {
  const { image_processor_type: name, size } = config;
  if (name !== 'JinaCLIPImageProcessor' || !isObject(size)) return config;
  const mode = 'shortest_edge' in size ? 'shortest' : 'longest_edge' in size ? 'longest' : 'squash';
  return {
    ...config,
    size: config.crop_size,
    resize_mode: mode,
    interpolation: config.resample === 3 ? 'bicubic' : 'bilinear',
  };
}

/** Its config, plus the keys that Python reads from `outer`, the enclosing processor's `processor_config.json`. */
export function pythonConfig(jsProcessor: JsProcessor, outer: Values = {}): Values {
  const config = originalConfig(jsProcessor);
  const { patch_size, spatial_merge_size } = outer.spatial_merge_size === undefined ? config : outer;
  // transformers.js 4.3.2 merges Pixtral's patches for every model, whichever outer class that has in Python.
  const pixtral = pixtralOuterClass(config.image_processor_type);
  if (spatial_merge_size !== undefined && pixtral) {
    const merging = { patch_size: patch_size ?? config.patch_size, spatial_merge_size };
    return { ...config, ...merging, processor_class: pixtral };
  }
  return { ...config, processor_class: outer.processor_class ?? config.processor_class };
}

/**
 * Returns a function that gives the fields that the app has set, before or after this call. The constructor fills the
 * other fields from the config, or with defaults that are not Python's, so changes are found by comparing with a new
 * instance of the class.
 */
export function trackChanges(
  jsProcessor: JsProcessor,
  assigned: ReadonlySet<string>,
  resolved: ResolvedConfig,
): () => Values {
  const Class = jsProcessor.constructor as new (config: Values) => Values;
  const pristine = (Class as unknown) === Function ? {} : { ...new Class(originalConfig(jsProcessor)) };
  const isSetting = (key: string) =>
    !/^(_|config$)/.test(key) &&
    (Object.hasOwn(pristine, key) || Object.hasOwn(BASE_DEFAULTS, key) || resolved.readsKey(key));
  return () =>
    Object.fromEntries(
      Object.entries(jsProcessor)
        .filter(([key, value]) => isSetting(key) && (assigned.has(key) || !deepEqual(pristine[key], value)))
        .map(([key, value]) => [key, value ?? null]),
    );
}

/** Fields of transformers.js as the keyword arguments of Python's call. */
export function asKwargs({ size_divisibility, ...fields }: Values, resolved: ResolvedConfig): Values {
  if ('image_std' in fields && resolved.isExtraFlagOn('include_top') && fields.include_top !== false) {
    const cause = "the processor's image_std was set, but transformers.js keeps its square there, and Python does not";
    throw new TensorprepError('unsupported', `${cause}; set include_top to false too, to divide by it as it is`);
  }
  const kwargs = size_divisibility === undefined ? fields : { ...fields, size_divisor: size_divisibility };
  const { min_pixels: minPixels, max_pixels: maxPixels, ...rest } = kwargs;
  if (resolved.family !== 'grid' || resolved.readsKey('max_pixels') || (minPixels ?? maxPixels) === undefined)
    return kwargs;
  // GLM's class takes its pixel limits only in `size`.
  const size = (rest.size ?? resolved.settings.get('size')) as Values;
  return {
    ...rest,
    size: { shortest_edge: minPixels ?? size.shortest_edge, longest_edge: maxPixels ?? size.longest_edge },
  };
}
