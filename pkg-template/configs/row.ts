// What a row of `classes.ts` says about a class. `scripts/processors/traits.py` assigns all but the first four fields.
import type { Convention } from '../frames/spec.js';

/** The rules for the resized size. Each is an entry of `SIZE_RULES`. */
export type SizeRule =
  | 'shared'
  | 'edge'
  | 'area'
  | 'base'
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
export type PadRule = 'shared' | 'base' | 'batch' | 'dpt' | 'janus' | 'swin2sr' | 'vitmatte' | 'none';

/** The tensors that come with the pictures of one `Spec`. */
export type Companion =
  'pixel_mask' | 'original_sizes' | 'reshaped_input_sizes' | 'image_sizes' | 'num_crops' | 'num_patches' | 'grids';

/** What a class does with its settings. What is left out is as in the shared base class. */
export interface Row {
  /** The class attributes that differ from `BASE`. */
  defaults: Record<string, unknown>;
  /** Switches that the class does not read, whatever the config says. */
  ignores?: readonly string[];
  /** The same for its PIL class alone. */
  pilIgnores?: readonly string[];
  /** The backend of a class that has only one. */
  backend?: 'torchvision' | 'pil';

  /** The entry of `FAMILIES` that runs a class which is more than one `Spec`. */
  family?: string;
  /** Switches, one of which must be on for the class to need its family. */
  familyIf?: readonly string[];
  /** Whether one `Spec` has all of its steps, so that its family only rounds sizes in a way of its own. */
  hasSpec?: boolean;
  /** Which of its family's forms it has. */
  form?: string;
  /** The entry of `SAMPLERS` that picks a clip's frames. */
  sampler?: string;
  sizeRule?: SizeRule;
  padRule?: PadRule;
  /** How it resizes, where that is not in bytes with antialias. */
  convention?: Convention;
  /** Whether it turns RGB to BGR before or after it normalises. `do_flip_channel_order` may turn that off. */
  flips?: 'before' | 'after';
  /** The legacy keys that it reads. Other classes ignore them. */
  reads?: readonly string[];
  /** Settings that it has, whatever the config says. */
  fixed?: Record<string, unknown>;
  /** Switches that cannot be reproduced, and why. */
  refuses?: Record<string, string>;
  /** The key of its pixels, if that is not `pixel_values`. */
  key?: string;
  /** Whether its pictures are the frames of a clip, and so have one more axis. */
  isClip?: boolean;
  companions?: readonly Companion[];
}

/** What most classes have in common. */
export const BASE = {
  do_resize: true,
  resample: 3,
  default_to_square: true,
  do_rescale: true,
  rescale_factor: 1 / 255,
  do_normalize: true,
  image_mean: 0.5,
  image_std: 0.5,
};
