// The processor classes of transformers 5.27, a row each.
import { CLIP, IMAGENET } from './presets.js';

/** The rules for the resized size. Each is an entry of `SIZE_RULES`. */
export type SizeRule = 'shared' | 'convnext' | 'detr' | 'yolos' | 'dpt' | 'sam' | 'vjepa2';

/** What a class does with its settings. What is left out is as in the shared base class. */
export interface Processor {
  /** The class attributes that differ from `BASE`. */
  defaults: Record<string, unknown>;
  sizeRule?: SizeRule;
  /** Settings that the class does not read, whatever the config says. */
  ignores?: readonly string[];
  /** The same for its PIL class alone. */
  pilIgnores?: readonly string[];
  /** The special and legacy keys that it reads. Other classes ignore them. */
  reads?: readonly string[];
  /** A video class, which has the torchvision backend only. */
  video?: boolean;
}

const [BILINEAR, BICUBIC] = [2, 3];

/** What most classes have in common. */
export const BASE = {
  do_resize: true,
  resample: BICUBIC,
  default_to_square: true,
  do_rescale: true,
  rescale_factor: 1 / 255,
  do_normalize: true,
  image_mean: 0.5,
  image_std: 0.5,
};

/** A function, so that importing the package builds nothing and a bundler can drop the table. */
export function processors(): Record<string, Processor> {
  const imagenet = { image_mean: IMAGENET.mean, image_std: IMAGENET.std, resample: BILINEAR };
  const shortest = (size: number) => ({ size: { shortest_edge: size }, default_to_square: false });
  const crop = (size: number) => ({ do_center_crop: true, crop_size: size });
  const square = (size: number) => ({ size: { height: size, width: size } });

  const clip = { ...shortest(224), ...crop(224), image_mean: CLIP.mean, image_std: CLIP.std, do_convert_rgb: true };
  const mobileNet = { ...shortest(256), ...crop(224), resample: BILINEAR };
  const videoMae = { ...shortest(224), ...crop(224), resample: BILINEAR };
  const detr: Processor = {
    defaults: { ...imagenet, size: { shortest_edge: 800, longest_edge: 1333 }, max_size: 1333, do_pad: true },
    ignores: ['do_center_crop'],
    reads: ['max_size', 'pad_and_return_pixel_mask'],
  };
  return {
    BeitImageProcessor: { defaults: { ...square(224), crop_size: 224 }, ignores: ['do_pad'] },
    BitImageProcessor: { defaults: clip },
    CLIPImageProcessor: { defaults: clip, reads: ['use_square_size'] },
    ConvNextImageProcessor: {
      defaults: { ...shortest(384), crop_pct: 224 / 256 },
      sizeRule: 'convnext',
      ignores: ['do_pad'],
    },
    DeiTImageProcessor: { defaults: { ...square(256), ...crop(224) } },
    DetrImageProcessor: { ...detr, sizeRule: 'detr' },
    DPTImageProcessor: {
      defaults: { ...square(384), ensure_multiple_of: 1 },
      sizeRule: 'dpt',
      pilIgnores: ['do_center_crop'],
      reads: ['size_divisor'],
    },
    EfficientNetImageProcessor: {
      defaults: { ...square(346), crop_size: 289, include_top: true },
      ignores: ['do_pad'],
      reads: ['include_top', 'rescale_offset'],
    },
    MobileNetV1ImageProcessor: { defaults: mobileNet },
    MobileNetV2ImageProcessor: { defaults: mobileNet, ignores: ['do_pad'] },
    MobileViTImageProcessor: {
      defaults: { ...shortest(224), ...crop(256), do_flip_channel_order: true },
      ignores: ['do_normalize', 'do_pad'],
      reads: ['do_flip_channel_order'],
    },
    RTDetrImageProcessor: {
      defaults: { ...imagenet, ...square(640), default_to_square: false, do_normalize: false },
      sizeRule: 'detr',
      ignores: ['do_center_crop'],
    },
    SamImageProcessor: {
      defaults: { ...imagenet, size: { longest_edge: 1024 }, do_convert_rgb: true, do_pad: true, pad_size: 1024 },
      sizeRule: 'sam',
    },
    SegformerImageProcessor: { defaults: { ...imagenet, ...square(512) }, ignores: ['do_center_crop', 'do_pad'] },
    SiglipImageProcessor: { defaults: { ...square(224), default_to_square: false, do_convert_rgb: true } },
    VideoMAEImageProcessor: { defaults: videoMae, ignores: ['do_pad'] },
    VideoMAEVideoProcessor: { defaults: { ...videoMae, do_convert_rgb: true }, ignores: ['do_pad'], video: true },
    ViTImageProcessor: { defaults: { ...square(224), resample: BILINEAR } },
    VJEPA2VideoProcessor: {
      defaults: { ...imagenet, ...crop(256) },
      sizeRule: 'vjepa2',
      ignores: ['do_pad'],
      video: true,
    },
    YolosImageProcessor: { ...detr, sizeRule: 'yolos' },
  };
}
