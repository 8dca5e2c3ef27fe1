import { createInterface } from 'node:readline';
import type { Json } from '../../test/support/resources.ts';
import type { Stage } from '../../test/support/stage.ts';
import { type Change, TRACED_KINDS, type TracedLog, containerRuns } from '../../test/support/traces.ts';

/** Watches a stage's namespace, and follows the log of every container that runs there. */
export class Recorder {
  readonly startedAt = new Date();
  readonly changes: Change[] = [];
  readonly logs = new Map<string, TracedLog>();
  #stage: Stage;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  async start(moreKinds: string[]): Promise<void> {
    for (const kind of [...TRACED_KINDS, ...moreKinds]) {
      // Without resourceVersion=0 the server waits for its watch cache to be current, which can time out on an idle cluster.
      await this.#readLines(`${kind}?watch=true&resourceVersion=0`, (line) => {
        const { type, object } = JSON.parse(line);
        if (type === 'ERROR') throw new Error(`The watch of ${kind} failed: ${object.message}`);
        delete object.metadata.managedFields;
        this.changes.push({ at: Date.now() - this.startedAt.getTime(), kind, type, object });
        if (kind === 'pods') this.#followLogs(object);
      });
    }
  }

  #followLogs(object: Json): void {
    const pod = object.metadata.name;
    for (const { container, restart, isPrevious } of containerRuns(object)) {
      const key = `${pod}/${container}/${restart}`;
      if (this.logs.has(key) || isPrevious) continue;
      const lines: string[] = [];
      this.logs.set(key, { pod, container, restart, lines });
      const path = `pods/${pod}/log?container=${container}&follow=true&timestamps=true`;
      this.#readLines(path, (line) => /^\d{4}-/.test(line) && lines.push(line)).catch((error: Error) => {
        console.error(`could not read the log of ${key}: ${error.message}`);
      });
    }
  }

  async #readLines(path: string, onLine: (line: string) => unknown): Promise<void> {
    const input = await this.#stage.cluster.stream('GET', this.#stage.path(path));
    const lines = createInterface({ input }).on('line', onLine);
    this.#stage.onClose(() => {
      lines.close();
      input.on('error', () => {}).destroy();
    });
  }
}
