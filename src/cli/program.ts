import type { ShellCompletion, FlagHint, FlagTable, FlagValues, GivenFlags } from '../support/flags.ts';

/** Every program's global flags include the one that asks for help. */
export type GlobalFlagTable = FlagTable & { readonly help: { readonly kind: 'switch' } };

/** All that this folder knows about the program whose command line it handles. */
export type Program<Globals extends GlobalFlagTable = GlobalFlagTable, Context extends RunContext = RunContext> = {
  /** As the user types it. */
  name: string;
  summary: string;
  globalFlags: Globals;
  /** Completes "the flags that every command takes, such as" in help. */
  globalFlagExamples: string;
  catalog: Catalog<Context>;
  createContext(flags: FlagValues<Globals>): Context;
  /** Prints an error that occurs before there is a context. */
  printError(message: string): void;
  isContactLost(error: unknown): boolean;
  /** The names of a resource's objects, for completion. */
  listNames(resource: string, flags: FlagValues<Globals>, signal: AbortSignal): Promise<string[]>;
};

/** What a command runs with. */
export type RunContext = { reportError(message: string): void; close(): void | Promise<void> };

export type CommandSpec<Table extends FlagTable = FlagTable> = {
  /** Paragraphs of help. The first is one line, and also appears in the list of commands. */
  about: readonly [summary: string, ...details: string[]];
  usage: readonly string[];
  examples: readonly (readonly [comment: string, line: string])[];
  flags: Table;
  /** Absent if the command takes no positional arguments. */
  positionals?: Positionals;
  /** What messages call the command line after `--`. If absent, `--` only ends the flags. */
  trailingCommand?: string;
  /** Replaces the usual exit code of an error, if the error is a loss of contact. */
  contactLostExitCode?: number;
};

export type Positionals = {
  min: number;
  max: number;
  /** Completes "COMMAND needs" when one is missing. */
  describe: string;
  complete?: ShellCompletion;
  /** How many of them `complete` applies to, if not to all. */
  completeMax?: number;
};

export type CommandArgs<Flags> = {
  flags: Flags;
  /** Only the flags that were typed. */
  given: GivenFlags;
  /** The positional arguments. */
  names: string[];
  /** The arguments after `--`, if the command declares a `trailingCommand`. */
  command: string[];
};

export type RunnableCommand<Context> = CommandSpec & {
  /** Resolves to the exit code, or to nothing for 0. */
  run(args: CommandArgs<object>, context: Context): Promise<number | void>;
};

/** Commands by name, in the order of help. `group` is the heading there. */
export type Catalog<Context> = Readonly<
  Record<
    string,
    {
      group: string;
      load(): Promise<{ default: RunnableCommand<Context> }>;
      /** Other tools' names for this command. They stay errors, which name this one. */
      suggestFor?: readonly string[];
      /** Loaded only to explain an unknown flag. */
      loadFlagHints?(): Promise<readonly FlagHint[]>;
    }
  >
>;

export type CatalogEntry = { name: string; group: string; command: CommandSpec };

export async function loadCommand<Context>(
  catalog: Catalog<Context>,
  name: string,
): Promise<RunnableCommand<Context> | undefined> {
  return Object.hasOwn(catalog, name) ? (await catalog[name]?.load())?.default : undefined;
}

export function loadAllCommands<Context>(catalog: Catalog<Context>): Promise<CatalogEntry[]> {
  return Promise.all(
    Object.entries(catalog).map(async ([name, entry]) => ({
      name,
      group: entry.group,
      command: (await entry.load()).default,
    })),
  );
}
