// What the user is told of a config that the library refuses.
import { Problem, type Cause } from '../problem.js';

/** A key with its value, and the rule that this breaks. The advice after that is about the library's calls. */
const REFUSAL = /^(config\.|spec\.|options\.processor)(.*, but [^:;]*)/s;

export function configProblem({ code, message }: Cause): Problem {
  const [, subject, rule] = REFUSAL.exec(message) ?? [];
  if (subject === 'options.processor') return new Problem(`The class${rule}.`, 'processor');
  if (subject) return new Problem(`In the ${subject.slice(0, -1)}, ${rule}.`, 'config');
  return new Problem(reasonFor(code, message), 'config');
}

function reasonFor(code: unknown, message: string): string {
  if (/^options\.(boxes|trimaps)|^images must be a pair/.test(message)) {
    return 'This class needs boxes, a trimap or a second picture, and the page gives it one photo.';
  }
  if (message.startsWith('file.version is')) return 'This file was exported by a newer tensorprep than this page has.';
  if (/^(file|spec)\b/.test(message)) return 'This exported file has been changed or damaged. Export it again.';
  if (code === 'too-large') return 'This config would make too large a tensor of this picture.';
  return 'This config cannot be applied to this picture.';
}
