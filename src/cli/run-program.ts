import { explain, UserError } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import { withDefaults, type FlagTable } from '../support/flags.ts';
import { Interruption, type Host } from '../support/host.ts';
import { splitCommandName } from './command-name.ts';
import { parseArgs, type ParsedArgs } from './parse.ts';
import { checkPositionals } from './positionals.ts';
import { loadCommand, type GlobalFlagTable, type Program, type RunContext, type RunnableCommand } from './program.ts';
import { adviceFor, unknownCommand, UnknownFlag } from './unknown.ts';

/** Runs one command line and resolves to its exit code. This is the only place that turns an error into one. */
export async function runProgram<Globals extends GlobalFlagTable, Context extends RunContext>(
  program: Program<Globals, Context>,
  args: readonly string[],
  host: Host,
): Promise<number> {
  let command: RunnableCommand<Context> | undefined;
  let context: Context | undefined;
  try {
    if (args[0] === '__complete') {
      host.stdout.write(await (await import('./complete.ts')).complete(program, args.slice(1)));
      return EXIT.success;
    }
    const { name, rest } = splitCommandName(args, program.globalFlags);
    if (name === undefined || name === 'help' || name === 'options') {
      const topic = name === 'help' ? splitCommandName(rest, program.globalFlags).name : name;
      if (topic === undefined) parseArgs(rest, program.globalFlags, `See ${program.name} --help`);
      return await printHelp(program, topic, host);
    }
    command = await loadCommand(program.catalog, name);
    if (!command) throw unknownCommand(program, name);

    const table: FlagTable & Globals = { ...command.flags, ...program.globalFlags };
    const trailingHint = command.trailingCommand ? `; the flags of ${command.trailingCommand} go after --` : '';
    let parsed: ParsedArgs;
    try {
      parsed = parseArgs(rest, table, `See ${program.name} ${name} --help${trailingHint}`);
    } catch (error) {
      throw await withAdvice(error, program, name, table);
    }
    if (parsed.given['help']) return await printHelp(program, name, host);
    const names = command.trailingCommand ? parsed.positionals : [...parsed.positionals, ...parsed.trailing];
    const mayBeSecret = Object.keys(parsed.given).some((flag) => table[flag]?.secret);
    checkPositionals(names, command, { programName: program.name, commandName: name, mayBeSecret });

    const flags = withDefaults<Globals>(table, parsed.given);
    context = program.createContext(flags);
    const trailing = command.trailingCommand ? parsed.trailing : [];
    return (await command.run({ flags, given: parsed.given, names, command: trailing }, context)) ?? EXIT.success;
  } catch (error) {
    if (error instanceof Interruption) return error.exitCode;
    if (context) context.reportError(explain(error));
    else program.printError(explain(error));
    if (error instanceof UserError && error.exitCode !== undefined) return error.exitCode;
    return (program.isContactLost(error) ? command?.contactLostExitCode : undefined) ?? EXIT.refused;
  } finally {
    await context?.close();
  }
}

async function printHelp(program: Program, topic: string | undefined, { stdout }: Host): Promise<number> {
  const { helpText } = await import('./help.ts');
  const text = await helpText(program, topic, stdout.columns);
  if (text === undefined) throw unknownCommand(program, topic ?? '');
  stdout.write(text);
  return EXIT.success;
}

async function withAdvice(error: unknown, program: Program, name: string, table: FlagTable): Promise<unknown> {
  if (!(error instanceof UnknownFlag)) return error;
  const advice = adviceFor(error.option, (await program.catalog[name]?.loadFlagHints?.()) ?? [], table);
  return advice ? new UnknownFlag(error.option, advice) : error;
}
