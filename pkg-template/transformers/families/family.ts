// A family reads a class's settings once, and returns the function that processes pictures by them.
import type { Reading } from '../../configs/reading.js';
import { readConvention, readLevels, readSpec } from '../../configs/steps.js';
import type { Mapping } from '../../frames/mapping.js';
import type { Convention, Spec } from '../../frames/spec.js';
import { TensorprepError } from '../../runtime/error.js';
import type { Size } from '../../runtime/geometry.js';
import type { DType, TensorResult } from '../../runtime/tensor.js';
import type { Image } from '../image.js';

/** The most tiles that a config may ask for. Every grid of up to that many is tried. */
export const MAX_TILES = 1024;
/** The most patches or tokens that a config may ask for. */
export const MAX_TOKENS = 2 ** 24;

/** A box as the caller gave it, and what errors call it. */
export interface Box {
  name: string;
  values: number[];
}

export interface Job {
  /** The pictures, or the frames of a clip. */
  images: Image[];
  /** The same in the caller's lists. Pictures that came in no lists are one sample. */
  samples: Image[][];
  isNested: boolean;
  boxes?: Box[][];
  trimaps?: Image[];
}

export interface Outputs {
  inputs: Record<string, TensorResult<DType>>;
  mappings?: Mapping[];
  lists?: Record<string, number[] | number[][]>;
}

export type Run = (job: Job) => Promise<Outputs>;
export type Family = (reading: Reading) => Run;

/** Python's pixels stay bytes unless they are rescaled or normalised. */
function typed(spec: Spec): Spec {
  return spec.normalize ? spec : { ...spec, dtype: 'uint8' };
}

/** All the shared steps of a class. */
export function readSteps(reading: Reading): Spec {
  return typed(readSpec(reading));
}

/** The last steps of a class alone, which make levels into elements. */
export function readEnding(reading: Reading, prefix?: string): Spec {
  return typed(readLevels(reading, prefix));
}

/** For a family that works out its own sizes: how it resizes, and the steps that stretch to a size and end. */
export function readStretch(reading: Reading): { convention: Convention; ending: Spec; to: (size: Size) => Spec } {
  const convention = readConvention(reading);
  const ending = readEnding(reading);
  return { convention, ending, to: (size) => ({ ...ending, resize: { ...size, ...convention } }) };
}

/** Refuses a config that turns off a step which the class cannot do without. */
export function requireOn({ settings }: Reading, ...keys: string[]): void {
  const key = keys.find((each) => !settings.flag(each));
  if (key) throw settings.refuse(key, 'this class can be reproduced only with that on');
}

/** The error for a picture on which Python raises too. */
export function refuseImage({ name, size }: Image, reason: string): TensorprepError {
  return new TensorprepError('invalid-argument', `${name} is ${size.width}x${size.height}, but ${reason}`);
}
