/** A failure that the user can fix. `main` prints it without a stack trace, and exits 125. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
  readonly nextStep: string | undefined;
  /** Set by a subclass for which 125 would be wrong. */
  readonly exitCode: number | undefined;

  /** `problem` starts in lower case and has no full stop. `nextStep` is a full sentence. */
  constructor(problem: string, options: { nextStep?: string; cause?: unknown } = {}) {
    super(problem, options);
    this.nextStep = options.nextStep;
  }
}

/** The error's message, followed by its next step if it has one. */
export function explain(error: unknown): string {
  if (error instanceof UserError) return withNextStep(error.message, error.nextStep);
  return error instanceof Error ? error.message : String(error);
}

export function withNextStep(problem: string, nextStep: string | null | undefined): string {
  return nextStep ? `${problem.replace(/\.$/, '')}. ${nextStep}` : problem;
}
