// The file that Python's `tensorprep.export` writes, for pictures or for sound. `docs/export.md` has the format.
// The crate reads it. `fromExport` needs no `init`, so its header is checked here too.
import { checkInteger, isObject } from './arguments.js';
import { TensorprepError, mustBe } from './error.js';

/** The latest version of the file, as in `src/formats/export.rs`. */
const VERSION = 1;

/** What opens each `class` of file. */
const OPENERS = {
  Preprocessor: "fromExport or verify of 'tensorprep' or 'tensorprep/frames'",
  AudioPreprocessor: "fromExport or verify of 'tensorprep/audio'",
  Scaler: 'Scaler.fromJSON',
  BatchNorm2d: 'BatchNorm2d.fromJSON',
};

/** Checks the header of a file that should be of the class `expected`, and gives its fields, each read once. */
export function openExport(file: unknown, expected: keyof typeof OPENERS) {
  const whole = "the parsed JSON that Python's tensorprep.export wrote";
  if (!isObject(file)) throw mustBe('file', whole, file);
  const { version, class: given, spec, probes, tolerance, tieTolerance } = file;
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
  return { version, class: given, spec, probes, tolerance, tieTolerance };
}

/** Refuses a whole exported file where its spec is needed. */
export function refuseExport(spec: unknown): void {
  if (isObject(spec) && 'probes' in spec) {
    throw new TensorprepError('invalid-argument', 'spec is a file that Python exported, so pass fromExport(file)');
  }
}
