import type { components } from './schema';

type Problem = components['schemas']['ErrorDetail'];

/** A failed request. Pages branch on `code`, never on the wording. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** The problems of a 422. */
    readonly detail: Problem[] = [],
  ) {
    super(message);
  }

  /** From the server's error body, or from whatever a proxy in front of it sent. */
  static fromBody(body: unknown, status: number): ApiError {
    if (typeof body === 'object' && body !== null && 'code' in body && 'error' in body) {
      const detail = 'detail' in body && Array.isArray(body.detail) ? body.detail : [];
      const message = detail.length > 0 ? inPlainWords(detail) : String(body.error);
      return new ApiError(String(body.code), message, detail);
    }
    return new ApiError('INTERNAL', `The server answered with status ${status}.`);
  }

  /** From anything thrown around a request: fetch itself throws only when no reply came. */
  static from(thrown: unknown): ApiError {
    return thrown instanceof ApiError
      ? thrown
      : new ApiError('UNREACHABLE', 'Gavel’s server is not answering.');
  }
}

/** The server's own summary puts each problem's path in the request before it. */
function inPlainWords(problems: Problem[]): string {
  const sentences = problems.map(({ loc: [, field, item], msg }) => {
    if (field === 'images' && typeof item === 'number') return `Picture ${item + 1}: ${msg}`;
    const isNamed = [`"${item}"`, `'${item}'`].some((quoted) => msg.includes(quoted));
    const isUnnamed = field === 'questions' && typeof item === 'string' && !isNamed;
    return isUnnamed ? `The question “${item}”: ${msg}` : msg;
  });
  return [...new Set(sentences)].join('; ');
}

const NEXT_STEPS: Record<string, string> = {
  TOO_MANY_OPTIONS: 'Choose a preset with fewer options, or another model.',
  INPUT_TOO_LONG: 'Shorten the text.',
  REQUEST_TOO_LARGE: 'Shorten the text.',
  UNREACHABLE: 'Check that Gavel is running, then try again.',
};

/** What a person can do about an error, where the server's message is meant for a programmer. */
export function nextStep(code: string): string | undefined {
  return NEXT_STEPS[code];
}
