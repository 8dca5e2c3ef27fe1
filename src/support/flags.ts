/** Flags are data, so that one table serves the parser, `--help`, completion and the reference page. */
export type Flag = {
  /** A `switch` takes no value; of a `text` the last value counts; a `list` may be repeated. */
  readonly kind: 'switch' | 'text' | 'list';
  readonly short?: string;
  /** The value's placeholder in help, such as `K=V`. */
  readonly value?: string;
  readonly choices?: readonly string[];
  readonly default?: string;
  /** What a `text` flag means when it is given with no value. */
  readonly bare?: string;
  /** The heading that it stands under in help. */
  readonly group: string;
  readonly describe: string;
};

export type FlagTable = Readonly<Record<string, Flag>>;

type TextOf<F> = F extends { choices: readonly (infer Choice)[] } ? Choice : string;

/** Values stay exactly as typed: nothing becomes a number before the code that knows its meaning reads it. */
export type FlagValues<Table extends FlagTable> = {
  readonly [Name in keyof Table]: Table[Name]['kind'] extends 'switch'
    ? boolean
    : Table[Name]['kind'] extends 'list'
      ? readonly string[]
      : Table[Name] extends { default: string }
        ? TextOf<Table[Name]>
        : TextOf<Table[Name]> | undefined;
};
