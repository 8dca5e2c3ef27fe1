import type { CommandArgs, CommandSpec, Positionals } from '../cli/program.ts';
import { PARENT_KINDS, typeOf } from '../kinds/parent-kinds.ts';
import { LATEST } from '../objects/job.ts';
import type { FlagTable, FlagValues } from '../support/flags.ts';
import type { App } from './app.ts';
import type { GlobalFlags } from './global-flags.ts';

export type Invocation<Table extends FlagTable> = CommandArgs<FlagValues<Table> & GlobalFlags>;

export type Command<Table extends FlagTable> = CommandSpec<Table> & {
  /** Resolves to the exit code, or to nothing for 0. */
  run(invocation: Invocation<Table>, app: App): Promise<number | void>;
};

export const defineCommand = <const Table extends FlagTable>(command: Command<Table>): Command<Table> => command;

const PARENT_TYPES = PARENT_KINDS.map(typeOf).flatMap((type) =>
  [type, `${type}s`].map((each) => [each, `${type}s`] as const),
);
const JOB_TYPES = { job: 'jobs', jobs: 'jobs', ...Object.fromEntries(PARENT_TYPES) };
const CRON_JOB_TYPES = { cronjob: 'cronjobs', cronjobs: 'cronjobs', cj: 'cronjobs' };

export const ONE_JOB: Positionals = {
  min: 1,
  max: 1,
  describe: 'the name of a Job',
  complete: { kind: 'name', resource: 'jobs', types: { ...JOB_TYPES, ...CRON_JOB_TYPES }, aliases: [LATEST] },
};

export const ANY_JOBS: Positionals = { ...ONE_JOB, min: 0, max: Infinity };

export const JOBS_TO_CHANGE: Positionals = {
  ...ANY_JOBS,
  complete: { kind: 'name', resource: 'jobs', types: JOB_TYPES, aliases: [LATEST] },
};
