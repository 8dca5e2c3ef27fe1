import { UserError } from './errors.ts';

/** Flags are data, so that one table serves the parser, `--help`, completion and the reference page. */
export type Flag = {
  /** A `switch` takes no value. If a `text` flag is repeated the last value wins, while a `list` keeps them all. */
  readonly kind: 'switch' | 'text' | 'list';
  readonly short?: string;
  /** The value's placeholder in help, such as `K=V`. */
  readonly value?: string;
  readonly choices?: readonly string[];
  readonly default?: string;
  /** Makes the value optional: this is what the flag means without one. */
  readonly bare?: string;
  /** The switch also accepts a number, as in kubectl's `-v=6`, and ignores it. */
  readonly acceptsLevel?: true;
  /** Refuses a second, different value. This is the error's next step. */
  readonly once?: string;
  /** The value may be a secret, so errors must not quote an argument that could be part of it. */
  readonly secret?: true;
  /** It deletes something or turns off a safeguard, so it is never suggested for a mistyped flag. */
  readonly dangerous?: true;
  /** Which files of defaults may set it. If absent, only the user's own, since a project's may be a stranger's. */
  readonly inFiles?: 'any' | 'none';
  readonly syntax?: ValueSyntax;
  /** Items of other flags that it replaces among the defaults, each as `FLAG KEY`. */
  readonly replaces?: readonly string[];
  /** Links in the folder that it names are never followed. */
  readonly keepsLinks?: true;
  /** How the shell completes the value, if it has no `choices`. */
  readonly complete?: ShellCompletion;
  /** Its heading in help. */
  readonly group: string;
  readonly describe: string;
};

/** The form of a value. It says which item of a list replaces which, and what else a file may write for it. */
export type ValueSyntax =
  /** `K=V`, or `K` for the value in the local environment. */
  | 'variable'
  /** `K=A,B` */
  | 'variableValues'
  /** `K=V` */
  | 'pair'
  /** `K=V,K=V` */
  | 'pairs'
  /** `SOURCE:/PATH[:MODE]` */
  | 'mount'
  /** `LOCAL[:/PATH]` */
  | 'upload'
  | 'json';

export type ShellCompletion =
  | { readonly kind: 'path' }
  | { readonly kind: 'commaSeparated'; readonly values: readonly string[] }
  /** The name of an object in the cluster. `types` has the resource to list after each `TYPE/` that may be typed. */
  | {
      readonly kind: 'name';
      readonly resource: string;
      readonly types?: Readonly<Record<string, string>>;
      readonly aliases?: Aliases;
      /** What must follow the name. */
      readonly suffix?: string;
    }
  /** A local path, or `TYPE/NAME:` once a type has been typed. */
  | { readonly kind: 'pathOrName'; readonly resources: Readonly<Record<string, string>> }
  /** `TYPE/NAME`, with the resource to list for each type. */
  | { readonly kind: 'typeAndName'; readonly resources: Readonly<Record<string, string>>; readonly aliases?: Aliases };

/** Words such as `@latest` that stand for a name. They are offered once the `@` has been typed. */
type Aliases = readonly string[];

export const LOCAL_PATH: ShellCompletion = { kind: 'path' };
export const CLAIM: ShellCompletion = { kind: 'typeAndName', resources: { pvc: 'persistentvolumeclaims' } };
export const isLocalPath = ({ complete }: Flag): boolean => complete?.kind === 'path';
export const namesOf = (resource: string): ShellCompletion => ({ kind: 'name', resource });

/** The next step for a flag of another tool, which stays an error. */
export type FlagHint<Name extends string = string> = {
  /** As in that tool, such as `--mem` or `-p`. */
  readonly typed: readonly string[];
  /** Our flag for it, if there is one. The hint is then given only by a command that has that flag. */
  readonly use?: Name;
  readonly advice: string;
};

export type FlagTable = Readonly<Record<string, Flag>>;

type TextOf<F> = F extends { choices: readonly (infer Choice)[] } ? Choice : string;

/** Values stay exactly as typed: the code that uses a value converts it. */
export type FlagValues<Table extends FlagTable> = {
  readonly [Name in keyof Table]: Table[Name]['kind'] extends 'switch'
    ? boolean
    : Table[Name]['kind'] extends 'list'
      ? readonly string[]
      : Table[Name] extends { default: string }
        ? TextOf<Table[Name]>
        : TextOf<Table[Name]> | undefined;
};

/** Only the flags that were set, so that a default can be told from the same value given explicitly. */
export type GivenFlags = Readonly<Record<string, boolean | string | readonly string[]>>;

/** Two flags that exclude each other, or one that needs a flag which is absent. A default gives way to this. */
export class FlagConflict extends UserError {
  readonly flags: readonly string[];

  constructor(flags: readonly [string] | readonly [string, string], problem: string, options?: { nextStep: string }) {
    super(problem, options);
    this.flags = flags;
  }
}

export function withDefaults<Table extends FlagTable>(table: Table, given: GivenFlags): FlagValues<Table> {
  const defaultOf = (flag: Flag): unknown => ({ switch: false, text: flag.default, list: [] })[flag.kind];
  const entries = Object.entries(table).map(([name, flag]) => [name, given[name] ?? defaultOf(flag)]);
  return Object.fromEntries(entries) as FlagValues<Table>;
}
