import type { Deliverable } from '../../events/ending.ts';
import type { EndEvent } from '../../events/events.ts';
import { parseUpload } from '../../manifest/settings/files.ts';
import type { RunDelivery } from '../../submit/options.ts';
import { explain } from '../../support/errors.ts';
import { maybeSubmitted } from '../../wait/endings.ts';
import type { App } from '../app.ts';
import { connectionFiles } from '../common/connection-files.ts';
import { outputFile, type NamedFile, type OutputFile } from '../common/output-file.ts';
import { writeSummaryFile } from '../common/summary.ts';
import type { RunFlags } from './checks.ts';
import { writeResultFile } from './result-file.ts';

/** Where a run delivers: stdout, `--result-file` and `--summary-file`. */
export class RunOutputs implements RunDelivery {
  readonly deliversAtEnd: boolean;
  /** Reported after the run, since the live view may have the terminal. */
  readonly errors: string[] = [];
  readonly #app: App;
  readonly #summaryFile: OutputFile | undefined;
  readonly #resultFile: OutputFile | undefined;
  #isCleared = false;

  /** Checks the files, and leaves them as they are. `printsResults`: the `end` events on stdout carry results. */
  constructor(app: App, flags: RunFlags, inputs: readonly NamedFile[], { printsResults }: { printsResults: boolean }) {
    this.#app = app;
    this.#summaryFile = outputFile(flags['summary-file'], 'summary-file', inputs);
    const summary = this.#summaryFile ? [{ file: this.#summaryFile.path, role: 'the --summary-file' }] : [];
    this.#resultFile = outputFile(flags['result-file'], 'result-file', [...inputs, ...summary]);
    this.deliversAtEnd = printsResults || Boolean(this.#summaryFile ?? this.#resultFile);
  }

  /** Call it once a Job exists. A run that is refused leaves the result of an earlier one. */
  clearFiles(): void {
    if (this.#isCleared) return;
    this.#isCleared = true;
    this.#summaryFile?.clear();
    this.#resultFile?.clear();
  }

  writeFiles(ends: readonly EndEvent[]): Deliverable[] {
    const [summaryFile, resultFile] = [this.#summaryFile, this.#resultFile];
    const isRefused = !ends.some(({ ending }) => maybeSubmitted(ending));
    return [
      ...(resultFile && !isRefused ? this.#try('result-file', () => writeResultFile(resultFile, ends)) : []),
      ...(summaryFile ? this.#try('summary-file', () => writeSummaryFile(this.#app, summaryFile, ends)) : []),
    ];
  }

  flushStdout(): Promise<void> {
    const { stdout } = this.#app.host;
    return new Promise((resolve) => {
      // A failed write is reported a tick after its callback.
      if (stdout.writableLength === 0) setImmediate(resolve);
      else stdout.write('', () => setImmediate(resolve));
    });
  }

  #try(what: Deliverable, write: () => void): Deliverable[] {
    try {
      write();
      return [];
    } catch (error) {
      this.errors.push(explain(error));
      return [what];
    }
  }
}

/** The files that the run has read. Empty if it writes none, so nothing needs comparing. */
export async function inputFiles({ host }: App, flags: RunFlags): Promise<NamedFile[]> {
  if (flags['summary-file'] === undefined && flags['result-file'] === undefined) return [];
  const { manifestPaths } = await import('../../input/manifests.ts');
  const byFlag = {
    filename: (await Promise.all(flags.filename.map(manifestPaths))).flat(),
    'env-file': flags['env-file'],
    params: flags.params === undefined ? [] : [flags.params],
    upload: flags.upload.map((text) => parseUpload(text, host.platform).local),
  };
  const named = Object.entries(byFlag).flatMap(([flag, paths]) =>
    paths.map((path) => {
      const file = path === '-' ? ((host.stdin as { fd?: number }).fd ?? path) : path;
      return { file, role: `the input of --${flag}` };
    }),
  );
  return [...named, ...connectionFiles(flags, host)];
}
