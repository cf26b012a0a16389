// The type of an entry of `classes.ts`. The generator measures the first four fields by running transformers, and takes
// the others from `scripts/generate/processors/traits.py`.
import type { Convention } from '../frames/spec.js';

/** The rules for the resized size. Each is an entry of `SIZE_RULES`. */
export type SizeRule =
  | 'default'
  | 'edge'
  | 'area'
  | 'transformersJs'
  | 'convnext'
  | 'detr'
  | 'dpt'
  | 'glpn'
  | 'janus'
  | 'levit'
  | 'maskformer'
  | 'pixtral'
  | 'poolformer'
  | 'pplcnet'
  | 'sam'
  | 'sapiens2'
  | 'textnet'
  | 'vilt'
  | 'vjepa2'
  | 'yolos';

/** The rules for `do_pad`. Each is an entry of `PAD_RULES`. */
export type PadRule = 'default' | 'transformersJs' | 'batch' | 'dpt' | 'janus' | 'swin2sr' | 'vitmatte' | 'none';

/** The tensors that a single-`Spec` class may return beside its pixel values. */
export type ExtraOutput =
  'pixel_mask' | 'original_sizes' | 'reshaped_input_sizes' | 'image_sizes' | 'num_crops' | 'num_patches' | 'grids';

/** How a processor class differs from the base class of transformers. */
export interface ClassTraits {
  /** The class attributes that differ from `BASE_DEFAULTS`. */
  defaults: Record<string, unknown>;
  /** The `do_*` flags that have no effect in this class. */
  ignoredFlags?: readonly string[];
  /** Further flags that have no effect with the PIL backend. */
  pilIgnoredFlags?: readonly string[];
  /** The backend of a class that has only one. */
  backend?: 'torchvision' | 'pil';

  /** For a class that needs more than one `Spec`: the key in `FAMILIES` of the code that runs it. */
  family?: string;
  /** If given, the family is needed only when one of these flags is true. */
  familyIf?: readonly string[];
  /** Whether `fromHuggingFace` accepts it despite its family, which differs from one `Spec` only in rounding sizes. */
  hasSpec?: boolean;
  /** Selects a special case in code that several classes share, such as 'nougat' in the family `documents`. */
  variant?: string;
  /** The entry of `SAMPLERS` that picks a clip's frames. */
  sampler?: string;
  sizeRule?: SizeRule;
  padRule?: PadRule;
  /** Overrides for the resize, where that is not the usual antialiased resize of uint8 pixels. */
  convention?: Convention;
  /** Whether it turns RGB to BGR before or after it normalises. `do_flip_channel_order` may turn that off. */
  flipsChannels?: 'before' | 'after';
  /** Keys, mostly legacy ones, that it reads although they are not in its defaults. Other classes ignore them. */
  extraKeys?: readonly string[];
  /** Settings that the class hard-codes, whatever the config says. */
  fixed?: Record<string, unknown>;
  /** Flags that cannot be reproduced when true, each with the reason. */
  unsupportedFlags?: Record<string, string>;
  /** The output key of its pixels, if that is not `pixel_values`. */
  pixelsKey?: string;
  /** Whether its inputs are video frames, so that the result has a time axis. */
  isClip?: boolean;
  extraOutputs?: readonly ExtraOutput[];
}

/** The defaults that most classes share. */
export const BASE_DEFAULTS = {
  do_resize: true,
  resample: 3,
  default_to_square: true,
  do_rescale: true,
  rescale_factor: 1 / 255,
  do_normalize: true,
  image_mean: 0.5,
  image_std: 0.5,
};
