import { ContactLost } from '../connection/contact.ts';
import { Console } from '../output/console.ts';
import { explain, UserError } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import { Interruption, type Host } from '../support/host.ts';
import { App } from '../commands/app.ts';
import { CATALOG, loadCommand } from '../commands/catalog.ts';
import { GLOBAL_FLAGS, type Command, type Invocation } from '../commands/command.ts';
import { closest } from './closest.ts';
import { splitCommandName } from './command-name.ts';
import { parseFlags } from './parse.ts';

/** Runs one command line, and resolves to its exit code. Errors become words and a code here and nowhere else. */
export async function runCommandLine(args: readonly string[], host: Host, version: string): Promise<number> {
  let app: App | undefined;
  const { name, rest } = splitCommandName(args);
  try {
    if (args[0] === '__complete') return await (await import('./complete.ts')).complete(args.slice(1), host, version);
    if (name === undefined || name === 'help' || name === 'options')
      return await showHelp(name === 'help' ? rest[0] : name, rest, host);
    const command = (await loadCommand(name)) ?? unknownCommand(name);
    const invocation = parseFlags(rest, { ...command.flags, ...GLOBAL_FLAGS }, name) as Invocation<
      Record<never, never>
    >;
    if (invocation.flags.help) return await showHelp(name, [], host);
    checkWords(name, command, invocation);
    app = new App(host, invocation.flags, version);
    return (await command.run(invocation, app)) ?? EXIT.success;
  } catch (error) {
    if (error instanceof Interruption) return error.exitCode;
    if (app) app.fail(explain(error));
    else new Console(host, { quiet: false, color: 'auto' }).error(explain(error));
    // The Job may be there, and what became of it is what these two were asked.
    return error instanceof ContactLost && (name === 'wait' || name === 'watch') ? EXIT.unknown : EXIT.refused;
  } finally {
    app?.close();
  }
}

async function showHelp(topic: string | undefined, rest: readonly string[], host: Host): Promise<number> {
  if (topic === undefined) parseFlags(rest, GLOBAL_FLAGS, '');
  const { helpOn } = await import('./help.ts');
  host.stdout.write((await helpOn(topic, host.stdout.columns)) ?? unknownCommand(topic ?? ''));
  return EXIT.success;
}

function checkWords(
  name: string,
  { names: [least, most], takesCommand, usage }: Command,
  words: Invocation<Record<never, never>>,
): void {
  const nextStep = `Usage: kubectl kjob ${usage[0]}`;
  // For other commands, -- only ends the flags.
  if (!takesCommand) words.names.push(...words.command.splice(0));
  if (words.names.length < least) throw new UserError(`${name} needs the name of a Job`, { nextStep });
  if (words.names.length <= most) return;
  // It may be the value of a --secret-env that lacks its =.
  const extra = (words.flags as { 'secret-env'?: string[] })['secret-env']?.length ? 'there' : `"${words.names[most]}"`;
  throw new UserError(`${name} takes ${most === 0 ? 'no' : 'one'} name, so ${extra} is a word too many`, {
    nextStep: takesCommand ? "Put the Job's own command after --." : nextStep,
  });
}

function unknownCommand(name: string): never {
  const meant = closest(name, Object.keys(CATALOG));
  throw new UserError(`unknown command "${name.replace(/=.*/s, '')}"`, {
    nextStep: meant ? `Did you mean ${meant}?` : 'See kubectl kjob --help',
  });
}
