import type { Spec } from '../frames/spec.js';
import { freeze } from '../runtime/settings.js';

/** @internal */
export const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };
/** @internal */
export const CLIP = { mean: [0.48145466, 0.4578275, 0.40821073], std: [0.26862954, 0.26130258, 0.27577711] };

/** A spec that is sure to have `resize`, `normalize` and the stage that is named, so that each can be spread too. */
type With<Stage extends keyof Spec> = Readonly<Spec<'float32'> & Required<Pick<Spec, Stage | 'resize' | 'normalize'>>>;

/**
 * Specs for common models, deeply frozen. Spread one to change it.
 *
 * @example
 * ```ts
 * const prep = new Preprocessor({ ...presets.clip, dtype: 'float16' });
 * const { type, dims } = prep.runSync({ data: new Uint8Array(320 * 240 * 4), width: 320, height: 240 });
 * console.log(type, dims); // 'float16', [1, 3, 224, 224]
 * ```
 */
export const presets: {
  /** torchvision on a PIL image: `Resize(256)`, `CenterCrop(224)`, `ToTensor` and ImageNet's `Normalize`. */
  readonly imagenet: With<'crop'>;
  /** The same with `Resize(224, BICUBIC)` and CLIP's mean and deviation. */
  readonly clip: With<'crop'>;
  /** Ultralytics' `LetterBox(640)`, in RGB, divided by 255. */
  readonly yolo: With<'pad'>;
  /** The evaluation transform of V-JEPA 2, Meta's video model, on NumPy frames at size 256. */
  readonly vjepa2: With<'crop'>;
} = /* @__PURE__ */ freeze({
  imagenet: { resize: { shortestEdge: 256 }, crop: { width: 224, height: 224 }, normalize: IMAGENET },
  clip: { resize: { shortestEdge: 224, filter: 'bicubic' }, crop: { width: 224, height: 224 }, normalize: CLIP },
  yolo: {
    resize: { fit: { width: 640, height: 640 }, like: 'opencv' },
    pad: { width: 640, height: 640, value: 114 },
    normalize: {},
  },
  vjepa2: { resize: { shortestEdge: 292, like: 'opencv' }, crop: { width: 256, height: 256 }, normalize: IMAGENET },
});
