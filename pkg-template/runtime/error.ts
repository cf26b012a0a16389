/**
 * The kind of a failure.
 *
 * @example
 * ```ts
 * const isWorthRetrying = (code: ErrorCode) => code === 'not-ready';
 * try {
 *   new ClipBuffer(presets.vjepa2, { frames: 16 }).tensor();
 * } catch (error) {
 *   console.log(error instanceof TensorprepError && isWorthRetrying(error.code)); // true
 * }
 * ```
 */
export type ErrorCode =
  | 'invalid-argument'
  | 'unsupported'
  | 'too-large'
  | 'not-ready'
  | 'not-fitted'
  | 'not-initialized'
  | 'disposed'
  | 'decode'
  | 'gpu'
  | 'internal';

/**
 * The only error that this package throws. Where a browser's own error lies behind it, that is its `cause`.
 *
 * @example
 * ```ts
 * try {
 *   new Preprocessor({ resize: { shortestEdge: 0 } });
 * } catch (error) {
 *   if (!(error instanceof TensorprepError)) throw error;
 *   console.log(error.code); // 'invalid-argument'
 * }
 * ```
 */
export class TensorprepError extends Error {
  /** Tells this error from others where `instanceof` cannot, as in a log. */
  override readonly name = 'TensorprepError';
  /** The kind of failure. */
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** @internal The built-in class of a value, which unlike `instanceof` holds across frames and workers. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** @internal A value as an error message shows it. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return `'${value.slice(0, 60)}'`;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `an array of ${value.length}`;
  const name = classOf(value);
  if (name === 'Object') return 'an object';
  return `${/^[AEIO]/.test(name) ? 'an' : 'a'} ${name}${'BYTES_PER_ELEMENT' in value && 'length' in value ? ` of ${value.length}` : ''}`;
}

/** @internal The error for a value that breaks a rule. */
export function mustBe(name: string, rule: string, value: unknown): TensorprepError {
  return new TensorprepError('invalid-argument', `${name} must be ${rule}, but is ${describe(value)}`);
}

/** @internal The error for a failure of the browser, which becomes its cause. */
export function causedBy(cause: unknown, code: ErrorCode, message: string): TensorprepError {
  return new TensorprepError(code, `${message}: ${cause instanceof Error ? cause.message : describe(cause)}`, {
    cause,
  });
}
