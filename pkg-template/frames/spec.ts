import type { Size } from '../runtime/geometry.js';

/**
 * The element types that a picture can become.
 *
 * @example
 * ```ts
 * const dtype = 'uint8' satisfies OutputType;
 * const { data } = new Preprocessor({ dtype }).runSync({ data: new Uint8Array(4), width: 1, height: 1 });
 * console.log(data instanceof Uint8Array); // true
 * ```
 */
export type OutputType = 'float32' | 'float16' | 'uint8';

/** One number for all channels, or one for each in output channel order. */
type PerChannel = number | readonly number[];

/**
 * The rule for the resized size. No side falls below 1.
 *
 * @example
 * ```ts
 * const frame = { data: new Uint8Array(400 * 200 * 4), width: 400, height: 200 };
 * const sizeAfter = (resize: Sizing) => new Preprocessor({ resize }).runSync(frame).mapping.size;
 * console.log(sizeAfter({ shortestEdge: 100 })); // { width: 200, height: 100 }
 * console.log(sizeAfter({ height: 48 })); // { width: 96, height: 48 }
 * console.log(sizeAfter({ fit: { width: 100, height: 100 } })); // { width: 100, height: 50 }
 * ```
 */
export type Sizing =
  /** Stretch to this size. */
  | Size
  /** Give one side a length and keep the aspect ratio. The other is rounded as in `fit`. */
  | { width: number }
  | { height: number }
  /** Give the shorter side a length, truncating the longer. `multipleOf` then rounds both down, as YOLOS does. */
  | { shortestEdge: number; maxLongestEdge?: number; multipleOf?: number }
  /** The same, but round both to the nearest, as ViLT does. */
  | { shortestEdge: number; maxLongestEdge?: number; halves: 'up' | 'even' }
  /** Give the longer side a length, rounding halves up, as SAM does. `truncate` rounds down, as torchvision does. */
  | { longestEdge: number; truncate?: boolean }
  /** The largest size inside `fit`. With `upscale` or `downscale` false, a picture that would grow or shrink stays. */
  | { fit: Size; upscale?: boolean; downscale?: boolean }
  /** The smallest size that covers `cover`, with the same options. */
  | { cover: Size; upscale?: boolean; downscale?: boolean }
  /** Pixtral's rule: divide a larger picture by the ratio that makes it fit `shrink`, and truncate. */
  | { shrink: Size }
  /** Qwen2-VL's rule: the nearest multiples, scaled if the pixels of `frames` frames are outside the range. */
  | { minArea?: number; maxArea: number; multipleOf?: number; frames?: number }
  /** Keep the picture's size, but for the rounding. */
  | { roundUpTo: number }
  | { roundDownTo: number }
  | { roundTo: number }
  /** DPT's rule: the multiples nearest to `near`. `keepAspectRatio` gives both axes the scale that is nearer to 1. */
  | { near: Size; keepAspectRatio?: boolean; multipleOf?: number };

/**
 * What is done to both sides after any `Sizing`, in this order.
 *
 * @example
 * ```ts
 * const snap: Snap = { roundUpTo: 32 };
 * const frame = { data: new Uint8Array(400 * 200 * 4), width: 400, height: 200 };
 * const prep = new Preprocessor({ resize: { shortestEdge: 100, ...snap } });
 * console.log(prep.runSync(frame).mapping.size); // { width: 224, height: 128 }
 * ```
 */
export interface Snap {
  /** A shorter side is stretched to this. */
  minEdge?: number;
  /** Round up to a multiple of this. */
  roundUpTo?: number;
  /** Or round down to a multiple of this, but not to 0. */
  roundDownTo?: number;
  /**
   * Or to the nearest, halves to even. With `cover`, a side that would then not cover goes up instead. A `cover` goes
   * straight to that multiple, as in Depth Anything, unless the spec's `rounding` first rounds it down, as in
   * PaddleOCR.
   */
  roundTo?: number;
}

/**
 * Which library's resize to reproduce, and with which filter.
 *
 * @example
 * ```ts
 * // cv2.resize(row, (2, 1), interpolation=cv2.INTER_AREA), which averages each pair.
 * const convention: Convention = { like: 'opencv', filter: 'area' };
 * const prep = new Preprocessor({ color: 'gray', resize: { width: 2, height: 1, ...convention } });
 * console.log(prep.runSync({ data: Uint8Array.of(10, 20, 30, 50), width: 4, height: 1, channels: 1 }).data); // 15, 40
 * ```
 */
export interface Convention {
  /** The library. Default `'pillow'`, which is Pillow 13.0. `'pillow-12'` always resizes horizontally first. */
  like?: 'pillow' | 'pillow-12' | 'torch-u8' | 'torch-f32' | 'opencv' | 'opencv-f32' | 'tensorflow' | 'tensorflow-1';
  /**
   * Default `'bilinear'`. Every library has that, `'nearest'` and `'bicubic'`, and all but `'tensorflow-1'` have
   * `'lanczos'`, which is TensorFlow's `lanczos3`. Pillow adds `'box'` and `'hamming'`. Torch and OpenCV add
   * `'nearest-exact'`. `'torch-f32'`, OpenCV and TensorFlow add `'area'`. Any other pairing is refused.
   */
  filter?: 'nearest' | 'nearest-exact' | 'box' | 'bilinear' | 'hamming' | 'bicubic' | 'lanczos' | 'area';
  /** For torch, where it defaults to true and Lanczos needs it, and for `'tensorflow'`, where it defaults to false. */
  antialias?: boolean;
  /** The `align_corners` of `'tensorflow-1'`, or of `'torch-f32'` without antialias. */
  alignCorners?: boolean;
  /**
   * Whose Gaussian blur comes first, as in OWLv2. `'scipy'` is the one in scikit-image. It is for bilinear
   * `'torch-f32'` without antialias.
   */
  blur?: 'torchvision' | 'scipy';
  /** For a resize of floats: round to integers, as torchvision's v1 `Resize` does on a uint8 tensor. */
  round?: boolean;
  /** For OpenCV: use `'area'` in place of `filter` when a side shrinks. */
  areaToShrink?: boolean;
}

/**
 * Makes the picture grey. Unless the spec's `color` is `'gray'` too, it has three equal channels.
 *
 * @example
 * ```ts
 * // Resize((1, 1)) and then Grayscale(3) of torchvision, on a PIL image.
 * const gray: Gray = { afterResize: true };
 * const green = { data: Uint8Array.of(0, 255, 0, 255), width: 1, height: 1 };
 * console.log(new Preprocessor({ resize: { width: 1, height: 1 }, gray }).runSync(green).data); // 150, 150, 150
 * ```
 */
export interface Gray {
  /**
   * Whose weights and rounding: Pillow's `L` (the default), OpenCV's `cvtColor`, or the `rgb_to_grayscale` of
   * torchvision or TensorFlow. A picture of one channel stays as it is, and so does padding.
   */
  like?: 'pillow' | 'torch-u8' | 'torch-f32' | 'opencv' | 'opencv-f32' | 'tensorflow';
  /** Whether the colours are resized first. Default false, but with a library that works on floats they always are. */
  afterResize?: boolean;
}

/**
 * A centre crop.
 *
 * @example
 * ```ts
 * const crop: Crop = { width: 2, height: 1 };
 * const row: Pixels = { data: Uint8Array.of(10, 20, 30, 40), width: 4, height: 1, channels: 1 };
 * console.log(new Preprocessor({ color: 'gray', crop }).runSync(row).data); // 20, 30
 * ```
 */
export interface Crop extends Size {
  /** The pixel value, from 0 to 255, that fills the rest when the picture is smaller than the crop. Default 0. */
  value?: PerChannel;
  /**
   * Which side gets the extra pixel when that filling cannot be split evenly. Default `'before'` with the rounding
   * `'transformers'`, else `'after'`.
   */
  oddPixel?: 'before' | 'after';
}

/**
 * Padding: to a size, which refuses a larger picture; to at least a size; to a multiple; to the next multiple even
 * where a side is one already; to a square; or to the largest sides in the batch.
 *
 * @example
 * ```ts
 * const pad: Pad = { width: 5, height: 1, value: 114 };
 * const row: Pixels = { data: Uint8Array.of(10, 20), width: 2, height: 1, channels: 1 };
 * console.log(new Preprocessor({ color: 'gray', pad }).runSync(row).data); // 114, 10, 20, 114, 114
 * ```
 */
export type Pad = (
  | Size
  | { atLeast: Size }
  | { multipleOf: number }
  | { pastMultipleOf: number }
  | { to: 'square' }
  | { to: 'batch'; multipleOf?: number }
) & {
  /** Where the picture goes. Default `'center'`, which puts the smaller half of the padding first. */
  align?: 'center' | 'top-left';
  /** What to pad with. Default 0. */
  value?: PerChannel;
  /** Whether `value` is put in before normalising (`'pixel'`, the default) or after. */
  units?: 'pixel' | 'tensor';
  /**
   * Pads with the picture's mirror image in place of `value`, as that mode of `np.pad` does. It cannot follow a crop.
   * After a resize to a `width` and a `height`, it takes only regions of whole pixels.
   */
  mirror?: 'reflect' | 'symmetric';
};

/**
 * Turns each pixel value `v` into `(v * scale - mean) / std`.
 *
 * @example
 * ```ts
 * const toSigned: Normalize = { mean: 0.5, std: 0.5 };
 * const red = { data: Uint8Array.of(255, 0, 0, 255), width: 1, height: 1 };
 * console.log(new Preprocessor({ normalize: toSigned }).runSync(red).data); // 1, -1, -1
 * ```
 */
export interface Normalize {
  /** Multiplies each pixel value first. Default 1/255. */
  scale?: number;
  /** Is subtracted after scaling. Default 0. */
  mean?: PerChannel;
  /** Divides last. Default 1. It may be negative, but not 0. */
  std?: PerChannel;
}

/**
 * What to do to a picture, as plain JSON. The stages run in this order, and each may be left out.
 *
 * @example
 * ```ts
 * const spec = { resize: { shortestEdge: 32 }, crop: { width: 32, height: 32 }, layout: 'nhwc' } satisfies Spec;
 * const frame = { data: new Uint8Array(160 * 120 * 4), width: 160, height: 120 };
 * console.log(new Preprocessor(spec).runSync(frame).dims); // [1, 32, 32, 3]
 * ```
 */
export interface Spec<T extends OutputType = OutputType> {
  /** Drop alpha (the default), or composite over an RGB colour. */
  alpha?: 'drop' | { over: readonly [number, number, number] };
  /** The output's channels. Default `'rgb'`. */
  color?: 'rgb' | 'bgr' | 'gray';
  /** Whose grey, and when. The `color` `'gray'` alone is Pillow's `L`, before the resize. */
  gray?: Gray;
  /** A centre crop before the resize. A smaller picture is refused. */
  cropFirst?: Size;
  /** The size to resize to, and the library whose resize to reproduce. */
  resize?: Sizing & Snap & Convention;
  /** A centre crop of the resized picture. */
  crop?: Crop;
  /** Padding around the cropped picture. */
  pad?: Pad;
  /** Scales the values. Without it they stay 0..255, and `{}` gives 0..1. */
  normalize?: Normalize;
  /** The order of the axes: channels first or last. Default `'nchw'`. */
  layout?: 'nchw' | 'nhwc';
  /** The element type. Default `'float32'`. `'uint8'` cannot be combined with `normalize`. */
  dtype?: T;
  /**
   * Whose rounding to follow, for the sizes of `fit`, `cover` and a lone side, and for where a crop starts. The
   * default, `'torchvision'`, rounds halves to even, as Ultralytics does too. `'timm'` divides in another order, which
   * can move an exact half, and `'albumentations'` rounds a crop's start down. `'transformers'` rounds down, and has
   * DETR's rule for `maxLongestEdge`. `'tensorflow'` rounds down in float32, and centres padding as `resize_with_pad`
   * does.
   */
  rounding?: 'torchvision' | 'transformers' | 'timm' | 'albumentations' | 'tensorflow';
}
