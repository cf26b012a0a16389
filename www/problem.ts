// Errors that are worded for the page's user.

/** An error message for the user, and the name of the form control that can fix it. */
export class Problem extends Error {
  readonly field?: string;

  constructor(message: string, field?: string) {
    super(message);
    this.field = field;
  }

  static from(error: unknown): Problem {
    return error instanceof Problem ? error : new Problem(`This could not be done: ${messageOf(error)}`);
  }
}

/** Runs `action`. Any error that is not yet a `Problem` becomes one about the control `field`, worded by `explain`. */
export async function withUserError<T>(
  field: string | undefined,
  explain: (cause: string) => string,
  action: () => T | Promise<T>,
): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw error instanceof Problem ? error : new Problem(explain(messageOf(error)), field);
  }
}

/** Photos are read through a `VideoFrame` too. */
export function needWebCodecs(): void {
  if (globalThis.VideoFrame) return;
  throw new Problem(
    'This browser is too old to read frames and photos. That needs Chrome 94, Firefox 130 or Safari 16.4.',
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
