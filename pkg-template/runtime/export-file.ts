// The file that Python's `tensorprep.export` writes, for pictures or for sound. `docs/export.md` has the format.
import { checkInteger, isObject } from './arguments.js';
import type { FramesCore } from './core.js';
import { TensorprepError, mustBe } from './error.js';
import { fromBase64 } from './inlined.js';
import { allocate, borrow, type TensorLike } from './tensor.js';

/** The latest version of the file. Every later release must still read each earlier one. */
const VERSION = 1;
/** The most probes in a file, the most bytes of noise in one, and the most characters in one of its lists. */
const [MAX_PROBES, MAX_NOISE, MAX_TEXT] = [64, 2 ** 28, 2 ** 16];

/** What opens each `class` of file. */
const OPENERS = {
  Preprocessor: "fromExport or verify of 'tensorprep' or 'tensorprep/frames'",
  AudioPreprocessor: "fromExport or verify of 'tensorprep/audio'",
  Scaler: 'Scaler.fromJSON',
  BatchNorm2d: 'BatchNorm2d.fromJSON',
};

type Fields = Record<string, unknown>;

/** One kind of pipeline, as the probes need it. */
export interface Subject {
  /** Calls into its wasm. */
  call: <T>(action: (core: Pick<FramesCore, 'probeNoise' | 'compareProbe'>) => T) => T;
  /** The keys of a probe that describe its input. Their values are the `shape` of the next two. */
  keys: string[];
  noiseBytes: (shape: number[]) => number;
  run: (noise: Uint8Array, shape: number[]) => TensorLike | Promise<TensorLike>;
}

/** Checks the head of a file that should be of the class `expected`, and gives its fields. */
export function openExport(file: unknown, expected: keyof typeof OPENERS): Fields & { spec: Fields } {
  const whole = "the parsed JSON that Python's tensorprep.export wrote";
  if (!isObject(file)) throw mustBe('file', whole, file);
  const { version, class: given, spec, probes, tolerance } = file;
  if (version === undefined) throw new TensorprepError('invalid-argument', `file has no version; pass all of ${whole}`);
  if (given !== expected && typeof given === 'string' && Object.hasOwn(OPENERS, given)) {
    const advice = `open it with ${OPENERS[given as keyof typeof OPENERS]}`;
    throw new TensorprepError('invalid-argument', `file.class is '${given}', so ${advice}`);
  }
  if (checkInteger('file.version', version, 1, Number.MAX_SAFE_INTEGER) > VERSION) {
    const message = `file.version is ${version as number}, but this release reads only up to ${VERSION}`;
    throw new TensorprepError('unsupported', message);
  }
  if (given !== expected) throw mustBe('file.class', `'${expected}'`, given);
  if (!isObject(spec)) throw mustBe('file.spec', 'an object', spec);
  return { spec, probes, tolerance };
}

/** Runs every probe of an opened file. The first one that differs from Python's is the error. */
export async function runProbes(
  { probes, tolerance }: Fields,
  subject: Subject,
): Promise<{ largestDifference: number }> {
  if (!Array.isArray(probes) || probes.length < 1 || probes.length > MAX_PROBES) {
    throw mustBe('file.probes', `an array of 1 to ${MAX_PROBES}`, probes);
  }
  if (!isObject(tolerance)) throw mustBe('file.tolerance', 'an object', tolerance);
  const [largest, mean] = ['largest', 'mean'].map((key) => readTolerance(`file.tolerance.${key}`, tolerance[key]));
  const read = Array.from(probes, (probe: unknown, index) => readProbe(`file.probes[${index}]`, probe, subject));
  let largestDifference = 0;
  for (const { name, seed, shape, bytes, dims, values, means } of read) {
    try {
      const noise = allocate('uint8', [bytes]).data;
      subject.call((core) => core.probeNoise(seed, noise));
      const tensor = borrow('tensor', await subject.run(noise, shape));
      const difference = subject.call((core) => core.compareProbe(tensor, seed, dims, values, means, largest, mean));
      largestDifference = Math.max(largestDifference, difference);
    } catch (error) {
      if (!(error instanceof TensorprepError)) throw error;
      const input = subject.keys.map((key, index) => `${key} ${shape[index]}`).join(', ');
      throw new TensorprepError(error.code, `${name} (${input}) failed: ${error.message}`);
    }
  }
  return { largestDifference };
}

function readTolerance(name: string, value: unknown): number {
  if (typeof value === 'number' && value >= 0 && value < Infinity) return value;
  throw mustBe(name, 'a finite number of at least 0', value);
}

function readProbe(name: string, probe: unknown, subject: Subject) {
  if (!isObject(probe)) throw mustBe(name, 'an object', probe);
  const shape = subject.keys.map((key) => checkInteger(`${name}.${key}`, probe[key], 1, Number.MAX_SAFE_INTEGER));
  const bytes = subject.noiseBytes(shape);
  if (bytes > MAX_NOISE) {
    throw new TensorprepError('too-large', `${name} has ${bytes} bytes of noise, past the limit of ${MAX_NOISE}`);
  }
  const seed = checkInteger(`${name}.seed`, probe.seed, 0, 2 ** 32 - 1);
  const [values, means] = ['values', 'means'].map((key) => readFloats(`${name}.${key}`, probe[key]));
  return { name, seed, shape, bytes, dims: probe.dims, values, means };
}

function readFloats(name: string, base64: unknown): Float64Array {
  try {
    const fits = typeof base64 === 'string' && base64.length <= MAX_TEXT;
    const floats = new Float32Array(fromBase64(fits ? base64 : '').buffer);
    if (floats.length) return Float64Array.from(floats);
  } catch {
    // It is not base64, or not of whole floats.
  }
  throw mustBe(name, `the base64 of float32 numbers, in at most ${MAX_TEXT} characters`, base64);
}
