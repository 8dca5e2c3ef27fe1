import { nameOf } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { MARK } from '../objects/marks.ts';
import { STATES } from '../state/report.ts';
import { untilAborted } from '../support/abort.ts';
import type { Flag, FlagTable } from '../support/flags.ts';
import type { Host } from '../support/host.ts';
import { printable } from '../support/text.ts';
import { App } from '../commands/app.ts';
import { loadAllCommands, loadCommand } from '../commands/catalog.ts';
import { GLOBAL_FLAGS, type Command, type GlobalFlags } from '../commands/command.ts';
import { flagAwaitingValue, splitCommandName } from './command-name.ts';
import { parseFlags } from './parse.ts';

/** The shell is frozen while it waits. */
const ANSWER_WITHIN_MS = 1500;
/** The last line tells the shell whether to offer file names as well. */
const [WITH_FILES, NO_FILES] = [':0', ':4'];

type Names = (resource: string) => Promise<string[]>;

/** Answers kubectl's plugin completion: the words so far, of which the last is being typed, to one candidate a line. */
export async function complete(args: readonly string[], host: Host, version: string): Promise<number> {
  const typed = args.at(-1) ?? '';
  const { name, rest } = splitCommandName(args.slice(0, -1));
  const command = name === undefined ? undefined : await loadCommand(name);
  const table = { ...command?.flags, ...GLOBAL_FLAGS } as FlagTable;
  const [, attachedFlag, attachedValue] = /^--([^=]+)=(.*)/s.exec(typed) ?? [];
  const awaiting = attachedFlag ?? flagAwaitingValue(rest.at(-1) ?? '', table);
  const before = awaiting && !attachedFlag ? rest.slice(0, -1) : rest;
  const names: Names = (resource) => liveNames(resource, before, table, host, version).catch(() => []);
  let candidates: string[] | undefined = [];
  if (rest.includes('--')) candidates = undefined;
  else if (awaiting) candidates = await valuesOf(awaiting, table[awaiting], names, attachedValue ?? typed);
  else if (typed.startsWith('-'))
    candidates = Object.entries(table).map(([flag, { describe }]) => `--${flag}\t${describe}`);
  else if (name === undefined || (name === 'help' && rest.length === 0))
    candidates = (await loadAllCommands()).map((each) => `${each.name}\t${each.command.about[0]}`);
  else if (command?.usage[0]?.includes('NAME') && !command.takesCommand && takesAnotherName(command, rest, table)) {
    const kind = /^[a-z.]+\//.exec(typed)?.[0] ?? '';
    candidates = (await names('jobs')).filter((job) => !rest.includes(job)).map((job) => kind + job);
  }
  const matching = (candidates ?? []).filter((candidate) => candidate.startsWith(attachedValue ?? typed));
  host.stdout.write(`${[...matching, candidates ? NO_FILES : WITH_FILES].join('\n')}\n`);
  return 0;
}

function takesAnotherName({ names: [, most] }: Command, words: readonly string[], table: FlagTable): boolean {
  try {
    return parseFlags(words, table, '').names.length < most;
  } catch {
    return false;
  }
}

/** Undefined for a flag that takes a file. */
async function valuesOf(
  name: string,
  flag: Flag | undefined,
  names: Names,
  typed: string,
): Promise<string[] | undefined> {
  const LIVE = new Map([
    ['queue', 'localqueues'],
    ['namespace', 'namespaces'],
    ['pod', 'pods'],
    ['service-account', 'serviceaccounts'],
  ]);
  if (flag?.choices) return [...flag.choices];
  if (name === 'state') return STATES.map((state) => typed.replace(/[^,]*$/, state));
  if (name === 'from') {
    const [jobs, cronJobs] = await Promise.all([names('jobs'), names('cronjobs')]);
    return [...cronJobs.map((each) => `cronjob/${each}`), ...jobs.map((each) => `job/${each}`)];
  }
  const resource = LIVE.get(name);
  return resource ? names(resource) : /FILE|DIR|LOCAL/.test(flag?.value ?? '') ? undefined : [];
}

async function liveNames(
  resource: string,
  words: readonly string[],
  table: FlagTable,
  host: Host,
  version: string,
): Promise<string[]> {
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  const flags = parseFlags(words, table, '').flags as GlobalFlags;
  const app = new App({ ...host, signal }, { ...flags, quiet: true, verbose: false }, version);
  const { cluster, namespace } = await app.connect({ stdinTaken: true });
  const namesOf = (raw: unknown): string[] => [
    nameOf(raw as Manifest),
    (resource === 'jobs' && (raw as Manifest).metadata?.labels?.[MARK.sweep]) || '',
  ];
  const listing = cluster.listAs(
    namesOf,
    { resource, namespace: resource === 'namespaces' ? undefined : namespace },
    signal,
    'never',
  );
  const { items } = await untilAborted(listing, signal).finally(() => app.close());
  return [...new Set(items.flat().filter(Boolean).map(printable))];
}
