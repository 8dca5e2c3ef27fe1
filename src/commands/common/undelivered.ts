import type { Deliverable } from '../../events/ending.ts';
import type { EndEvent } from '../../events/events.ts';
import { argumentFor, typedName } from '../../state/names.ts';
import { listed } from '../../support/text.ts';
import type { App } from '../app.ts';

/** The paths that the flags gave, for the commands that try again. */
export type OutputPaths = { logDir?: string; summaryFile?: string };

type Remedy = { problem: string; command: (name: string, paths: OutputPaths) => string[] };

const REMEDIES: Record<Deliverable, Remedy> = {
  logs: { problem: 'not all logs were printed', command: (name) => ['logs', name] },
  stdout: { problem: 'stdout did not take all output', command: (name) => ['logs', name] },
  'log-dir': {
    problem: '--log-dir is incomplete',
    command: (name, { logDir = '' }) => ['logs', name, `--log-dir=${logDir}`],
  },
  result: { problem: 'a result was not delivered', command: (name) => ['result', name] },
  'result-file': { problem: '--result-file is incomplete', command: (name) => ['result', name] },
  'summary-file': {
    problem: '--summary-file was not written',
    command: (name, { summaryFile = '' }) => ['wait', name, `--summary-file=${summaryFile}`],
  },
};

/** Says what was not delivered, how to get it, and which Jobs were kept for that. */
export function undeliveredLines(
  app: Pick<App, 'commandLine'>,
  ends: readonly EndEvent[],
  paths: OutputPaths,
): string[] {
  const inCluster = ends.filter(({ ending }) => isInCluster(ending));
  const fetches = Object.entries(REMEDIES).flatMap(([what, { problem, command }]) => {
    const affected = inCluster.filter(({ ending }) => ending.undelivered?.includes(what as Deliverable));
    return byNamespace(affected).flatMap(([namespace, own]) => {
      const names = targetNames(own);
      // One summary holds all Jobs, while logs and result take one name.
      const commands =
        what === 'summary-file'
          ? [command(names[0] ?? '', paths).toSpliced(1, 1, ...names)]
          : names.map((name) => command(name, paths));
      return commands.map((args) => `${problem}. Try again with: ${app.commandLine(args, namespace)}`);
    });
  });
  const kept = byNamespace(inCluster.filter(({ ending }) => ending.isCleanUpWithheld)).map(([namespace, own]) => {
    const subject = `${listed(own.map(({ job }) => `${typedName(job)}`))} ${own.length === 1 ? 'is' : 'are'}`;
    const command = app.commandLine(['delete', ...targetNames(own)], namespace);
    return `${subject} kept, so that nothing is lost. Clean up later with: ${command}`;
  });
  return [...fetches, ...kept];
}

const isInCluster = ({ state, disposition }: EndEvent['ending']): boolean =>
  state !== null && state !== 'deleted' && disposition !== 'deleted' && disposition !== 'deletedUnstarted';

/** Several points of a sweep go by the sweep's name. */
function targetNames(ends: readonly EndEvent[]): string[] {
  return [
    ...new Set(ends.map(({ job, ending }) => (ends.length > 1 && ending.report?.sweep?.name) || argumentFor(job))),
  ];
}

function byNamespace(ends: readonly EndEvent[]): [string, EndEvent[]][] {
  const namespaces = [...new Set(ends.map(({ job }) => job.namespace))];
  return namespaces.map((namespace) => [namespace, ends.filter(({ job }) => job.namespace === namespace)]);
}
