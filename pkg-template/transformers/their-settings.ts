// The settings of an image processor of transformers.js 4, in Python's terms: its config, and the fields that an app set.
import type { Reading } from '../configs/reading.js';
import { BASE } from '../configs/row.js';
import { same } from '../frames/planner.js';
import { isObject } from '../runtime/arguments.js';
import { TensorprepError } from '../runtime/error.js';
import type { Theirs } from './transformers-js.js';

type Values = Record<string, unknown>;

/** Its config as the model has it. Only the constructor of Jina CLIP's class rewrites it, from open_clip's keys. */
function ownConfig({ config }: Theirs): Values {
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

/** Its config, with what Python reads from `outer`, which is the `processor_config.json` of the processor around it. */
export function pythonConfig(theirs: Theirs, outer: Values = {}): Values {
  const config = ownConfig(theirs);
  const { patch_size, spatial_merge_size } = outer.spatial_merge_size === undefined ? config : outer;
  // transformers.js merges Pixtral's patches for every model, whichever outer class that has in Python.
  if (spatial_merge_size !== undefined && String(config.image_processor_type).startsWith('Pixtral')) {
    const merging = { patch_size: patch_size ?? config.patch_size, spatial_merge_size };
    return { ...config, ...merging, processor_class: 'PixtralProcessor' };
  }
  return { ...config, processor_class: outer.processor_class ?? config.processor_class };
}

/**
 * Returns a function that gives the fields which the app has set, before or after this call. A constructor fills the
 * others from the config, or with defaults that are not Python's, so a new processor of the class tells them apart.
 */
export function trackChanges(theirs: Theirs, assigned: ReadonlySet<string>, reading: Reading): () => Values {
  const Class = theirs.constructor as new (config: Values) => Values;
  const untouched = (Class as unknown) === Function ? {} : { ...new Class(ownConfig(theirs)) };
  const isSetting = (key: string) =>
    !/^(_|config$)/.test(key) && (Object.hasOwn(untouched, key) || Object.hasOwn(BASE, key) || reading.reads(key));
  return () =>
    Object.fromEntries(
      Object.entries(theirs)
        .filter(([key, value]) => isSetting(key) && (assigned.has(key) || !same(untouched[key], value)))
        .map(([key, value]) => [key, value ?? null]),
    );
}

/** Fields of transformers.js as the keyword arguments of Python's call. */
export function asKwargs({ size_divisibility, ...fields }: Values, reading: Reading): Values {
  if ('image_std' in fields && reading.isOn('include_top') && fields.include_top !== false) {
    const cause = "the processor's image_std was set, but transformers.js keeps its square there, and Python does not";
    throw new TensorprepError('unsupported', `${cause}; set include_top to false too, to divide by it as it is`);
  }
  const kwargs = size_divisibility === undefined ? fields : { ...fields, size_divisor: size_divisibility };
  const { min_pixels: least, max_pixels: most, ...rest } = kwargs;
  if (reading.family !== 'grid' || reading.reads('max_pixels') || (least ?? most) === undefined) return kwargs;
  // GLM's class has its budget of pixels in `size` alone.
  const size = (rest.size ?? reading.settings.get('size')) as Values;
  return { ...rest, size: { shortest_edge: least ?? size.shortest_edge, longest_edge: most ?? size.longest_edge } };
}
