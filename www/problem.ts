// Errors that are worded for the page's user. Those of the libraries and the browser are for programmers, so they go
// to the console.

/** An error message for the user, and the name of the form control that can fix it. */
export class Problem extends Error {
  readonly field?: string;

  constructor(message: string, field?: string) {
    super(message);
    this.field = field;
  }

  /** A `Problem` is left as it is. Any other error is logged, and gives way to the one that `explain` makes. */
  static from(error: unknown, explain: (cause: Cause) => Problem = unexpected): Problem {
    if (error instanceof Problem) return error;
    const cause: Cause = error instanceof Error ? error : new Error(String(error));
    if (cause.name !== 'AbortError') console.warn(cause);
    return explain(cause);
  }
}

/** An error that is not for the user. Those of tensorprep have a `code`. */
export type Cause = Error & { code?: unknown };

const unexpected = () => new Problem("Something has gone wrong in this page. The browser's console has the details.");

/** Runs `action`, which then fails only with a `Problem`. */
export async function explaining<T>(explain: (cause: Cause) => Problem, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw Problem.from(error, explain);
  }
}

export function fileProblem({ name }: File, fault: string): Problem {
  return new Problem(`“${name}” ${fault}.`, 'file');
}

/** Awaits an `import()`. Only the parts that need a large module fetch it. */
export function loaded<Module>(loading: Promise<Module>): Promise<Module> {
  const explain = () => new Problem('A script of this page failed to load. Check the connection, and reload the page.');
  return explaining(explain, () => loading);
}

/** Photos are read through a `VideoFrame` too. */
export function needWebCodecs(): void {
  if (globalThis.VideoFrame) return;
  throw new Problem(
    'This browser is too old to read frames and photos. That needs Chrome 96, Firefox 132 or Safari 16.4.',
  );
}
