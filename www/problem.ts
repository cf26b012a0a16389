// Failures, in the words of the person who uses the page.

/** What went wrong, and the name of the control that can mend it. */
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

/** Runs `action`. A failure that is not yet in the user's words is put down to `field`, as `explain` words it. */
export async function blaming<T>(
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
