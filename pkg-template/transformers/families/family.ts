// A family is the code for a group of similar processor classes that need more than one `Spec`. It reads the class's
// settings once, and returns the function that processes images.
//
// A family for video must not read pixels itself, since `file-frames.ts` runs it on placeholders.
import type { ResolvedConfig } from '../../configs/resolve.js';
import { readConvention, readColorAndNormalize, readSpec } from '../../configs/steps.js';
import type { Mapping } from '../../outputs/mapping.js';
import type { Convention, Spec } from '../../frames/spec.js';
import { TensorprepError } from '../../runtime/error.js';
import type { Size } from '../../runtime/geometry.js';
import type { DType, TensorResult } from '../../runtime/tensor.js';
import type { LazyImage } from '../image.js';

/** The most tiles that a config may ask for. Every grid of up to that many is tried. */
export const MAX_TILES = 1024;
/** The most patches or tokens that a config may ask for. */
export const MAX_TOKENS = 2 ** 24;

/** A bounding box as the caller gave it, and its name for error messages. */
export interface Box {
  name: string;
  values: number[];
}

/** The inputs of one call. */
export interface Job {
  /** The pictures, or the frames of a clip. */
  images: LazyImage[];
  /** The same images, grouped as in the caller's nested list. A flat list is one sample. */
  samples: LazyImage[][];
  /** Whether the caller passed a nested list. */
  isNested: boolean;
  boxes?: Box[][];
  trimaps?: LazyImage[];
}

export interface Outputs {
  inputs: Record<string, TensorResult<DType>>;
  mappings?: Mapping[];
  lists?: Record<string, number[] | number[][]>;
}

export type Runner = (job: Job) => Promise<Outputs>;
export type Family = (resolved: ResolvedConfig) => Runner;

/** Python's pixels stay uint8 unless they are rescaled or normalised. */
function withDtype(spec: Spec): Spec {
  return spec.normalize ? spec : { ...spec, dtype: 'uint8' };
}

/** The spec of all of a class's common steps, with Python's dtype. */
export function readAllSteps(resolved: ResolvedConfig): Spec {
  return withDtype(readSpec(resolved));
}

/** Only the steps that follow the geometry: channel order, rescale, normalisation and dtype. */
export function readOutputSteps(resolved: ResolvedConfig, prefix?: string): Spec {
  return withDtype(readColorAndNormalize(resolved, prefix));
}

/**
 * For a family that computes target sizes itself. `convention` is the class's resize filter and backend, and `resizeTo`
 * gives the spec that resizes to exactly `size` and then runs `outputSteps`.
 */
export function readResizeSteps(resolved: ResolvedConfig): {
  convention: Convention;
  outputSteps: Spec;
  resizeTo: (size: Size) => Spec;
} {
  const convention = readConvention(resolved);
  const outputSteps = readOutputSteps(resolved);
  return { convention, outputSteps, resizeTo: (size) => ({ ...outputSteps, resize: { ...size, ...convention } }) };
}

/** Refuses a config that turns off a step which the class cannot do without. */
export function requireOn({ settings }: ResolvedConfig, ...keys: string[]): void {
  const key = keys.find((each) => !settings.flag(each));
  if (key) throw settings.refuse(key, 'this class can be reproduced only with that on');
}

/** The error for an image that Python rejects too. */
export function refuseImage({ name, size }: LazyImage, reason: string): TensorprepError {
  return new TensorprepError('invalid-argument', `${name} is ${size.width}x${size.height}, but ${reason}`);
}
