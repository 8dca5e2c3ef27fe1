import { UserError } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import type { CommandSpec } from './program.ts';

type PositionalsOptions = {
  programName: string;
  commandName: string;
  /** An extra argument may be a secret that was typed as `KEY VALUE` instead of `KEY=VALUE`, so it is not quoted. */
  mayBeSecret: boolean;
};

export function checkPositionals(
  args: readonly string[],
  { positionals, trailingCommand, usage }: CommandSpec,
  { programName, commandName, mayBeSecret }: PositionalsOptions,
): void {
  const usageHint = `Usage: ${programName} ${usage[0]}`;
  if (positionals && args.length < positionals.min)
    throw new UserError(`${commandName} needs ${positionals.describe}`, { nextStep: usageHint });
  const max = positionals?.max ?? 0;
  if (args.length <= max) return;
  const quoted = mayBeSecret ? '' : ` "${args[max]}"`;
  const limit = max === 0 ? 'no arguments' : `at most ${counted(max, 'argument')}`;
  throw new UserError(`unexpected argument${quoted}: ${commandName} takes ${limit}`, {
    nextStep: trailingCommand ? `Put ${trailingCommand} after --.` : usageHint,
  });
}
