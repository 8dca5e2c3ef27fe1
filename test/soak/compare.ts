import type { NodeLog } from './node-logs.ts';

/** What went wrong with the logs of one run. Every count but `lines`, `lost` and `undecidable` must be 0. */
export type LogFindings = {
  lines: number;
  /** Lines that the node had and kjob did not print, with or without a warning. */
  lost: number;
  /** Stretches of lost lines for which there is no warning. */
  silentLosses: number;
  falseWarnings: number;
  /** Warnings without a loss, in a situation that docs/guarantees.md lists as impossible to know. */
  undecidable: number;
  repeatedOrReordered: number;
  altered: number;
};

export const NO_FINDINGS: LogFindings = {
  lines: 0,
  lost: 0,
  silentLosses: 0,
  falseWarnings: 0,
  undecidable: 0,
  repeatedOrReordered: 0,
  altered: 0,
};

export type RunOutput = {
  stdout: string[];
  stderr: string;
  /** Whether a fault could have broken a stream or held kjob up during the run. */
  wasDisturbed: boolean;
  deletedPods: ReadonlySet<string>;
};

/** Compares prefixed output with the node's files, byte for byte and in order. No two lines of a pod may be equal. */
export function compareLogs(truth: ReadonlyMap<string, NodeLog>, output: RunOutput): LogFindings {
  const findings = { ...NO_FINDINGS };
  const printed = new Map([...truth.keys()].map((pod) => [pod, [] as string[]]));
  for (const line of output.stdout) {
    const prefix = /^\[([^/]+)\/main\] /.exec(line);
    if (!printed.get(prefix?.[1] ?? '')?.push(line.slice(prefix?.[0].length))) findings.altered++;
  }
  const warnings = output.stderr.split('\n').filter((line) => /\bmissing\b/.test(line));
  const jobWarnings = warnings.filter((line) => !line.includes('/main: '));
  let unseenPods = 0;
  for (const [pod, log] of truth) {
    const lines = printed.get(pod) ?? [];
    const own = warnings.filter((line) => line.includes(` ${pod}/main: `));
    const mayBeginMidLine = own.some((line) => /middle of a line|incomplete/.test(line));
    const { holes, ...counts } = compareLines(log.lines, lines, mayBeginMidLine);
    for (const [name, count] of Object.entries(counts)) findings[name as keyof typeof counts] += count;
    if (holes > 0 && lines.length === 0 && own.length === 0) unseenPods++;
    else findings.silentLosses += Math.max(0, holes - own.length);
    // Sorted so that the warnings which could have no other excuse are the ones matched to real holes.
    const excuses = own
      .map((line) => isUndecidable(line, log, output.deletedPods.has(pod), output.wasDisturbed))
      .sort();
    for (const isExcused of excuses.slice(holes)) findings[isExcused ? 'undecidable' : 'falseWarnings']++;
  }
  if (jobWarnings.length === 0) findings.silentLosses += unseenPods;
  // Nothing shows whether an attempt that nobody saw had printed anything.
  else if (unseenPods === 0) findings[output.wasDisturbed ? 'undecidable' : 'falseWarnings'] += jobWarnings.length;
  return findings;
}

function compareLines(
  truth: readonly string[],
  printed: readonly string[],
  mayBeginMidLine: boolean,
): Pick<LogFindings, 'lines' | 'lost' | 'repeatedOrReordered' | 'altered'> & { holes: number } {
  const positions = new Map(truth.map((line, position) => [line, position]));
  const result = { lines: truth.length, lost: 0, repeatedOrReordered: 0, altered: 0, holes: 0 };
  let next = 0;
  const skipTo = (position: number): void => {
    result.lost += position - next;
    result.holes += Number(position > next);
    next = position + 1;
  };
  for (const line of printed) {
    const position = positions.get(line);
    if (position === undefined) result.altered += Number(!(mayBeginMidLine && truth.some((it) => it.endsWith(line))));
    else if (position < next) result.repeatedOrReordered++;
    else skipTo(position);
  }
  skipTo(truth.length);
  return result;
}

function isUndecidable(warning: string, { files }: NodeLog, isDeleted: boolean, wasDisturbed: boolean): boolean {
  if (!wasDisturbed) return false;
  if (/lines may be missing here: the node rotated/.test(warning)) return files > 1;
  return isDeleted && /last lines may be missing|the log is missing/.test(warning);
}
