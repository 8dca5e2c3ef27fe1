import { hasCode } from '../../cluster/errors.ts';
import { readLog } from '../../cluster/pod-log.ts';
import { noteIgnored } from '../../support/debug.ts';
import { explain } from '../../support/errors.ts';
import { counted } from '../../support/text.ts';
import type { ChannelSocket } from '../channel-socket.ts';
import type { RunningContainer } from '../container-choice.ts';
import type { LocalTerminal } from '../terminal/local-terminal.ts';
import type { SessionContext } from './attachment.ts';
import { stateOfRun } from './runs.ts';
import { countLines, Transcript, type CatchUpOptions } from './transcript.ts';

/** Live output is held while the log is read. Above this, the program is held back. */
const MAX_HELD_LENGTH = 1024 * 1024;
const FLUSH_TIMEOUT_MS = 1000;

/** Shows one run's terminal: what is live, and from the log what was printed while nothing was attached. */
export class TerminalOutput {
  readonly #run: RunningContainer;
  readonly #context: SessionContext;
  readonly #terminal: LocalTerminal;
  readonly #transcript = new Transcript();
  #maxLines: number;
  #linesBefore = 0;
  #held: string | undefined;
  #caughtUp: Promise<void> | undefined;
  #hasWarned = false;

  /** `maxEarlierLines` limits what the first catch-up prints. */
  constructor(run: RunningContainer, context: SessionContext, terminal: LocalTerminal, maxEarlierLines: number) {
    this.#run = run;
    this.#context = context;
    this.#terminal = terminal;
    this.#maxLines = maxEarlierLines;
  }

  async beforeAttach(): Promise<void> {
    this.#linesBefore = countLines((await this.#readLog(false)) ?? '');
    this.#held = '';
  }

  /** Resolves once the output is live. */
  afterAttach(socket: ChannelSocket): Promise<void> {
    return (this.#caughtUp = this.#catchUp(socket));
  }

  onLive(data: Buffer): Promise<void> | undefined {
    const text = data.toString('latin1');
    if (this.#held === undefined) return this.#print(this.#transcript.addLive(text));
    this.#held += text;
    return this.#held.length > MAX_HELD_LENGTH ? this.#caughtUp : undefined;
  }

  /** `mayLackOutput`: no stream was open at the container's end, so only the log has the rest. */
  async finish(mayLackOutput: boolean): Promise<void> {
    const log = await this.#readLog(mayLackOutput);
    await this.#print(this.#missing(log, { live: '', linesBefore: 0, isFinal: true }, mayLackOutput));
  }

  async #catchUp(socket: ChannelSocket): Promise<void> {
    const log = await this.#readLog(true);
    // After the pong, the live output is at least as far as that log.
    if (log) await this.#context.cluster.clock.waitAtMost(FLUSH_TIMEOUT_MS, socket.flush());
    const live = this.#held ?? '';
    this.#held = undefined;
    const missing = this.#missing(log, { live, linesBefore: this.#linesBefore, isFinal: false }, true);
    await this.#print(missing + this.#transcript.addLive(live));
  }

  #missing(log: string | undefined, options: Omit<CatchUpOptions, 'maxLines'>, mayLackOutput: boolean): string {
    const maxLines = this.#maxLines;
    this.#maxLines = Infinity;
    if (log === undefined) return '';
    const { text, hasGap, omittedLines } = this.#transcript.catchUp(log, { ...options, maxLines });
    if (hasGap && !mayLackOutput) return '';
    const { sink, tracked } = this.#context;
    const { name, namespace } = tracked.ref;
    if (hasGap) this.#reportGap('the log was rotated while kjob was not attached, so output may be missing');
    if (omittedLines > 0) {
      const message = `${counted(omittedLines, 'earlier line')} left out. See all with: kubectl kjob logs ${name} -n ${namespace}`;
      void sink({ type: 'notice', job: tracked.ref, message });
    }
    return text;
  }

  async #readLog(isNeeded: boolean): Promise<string | undefined> {
    const { cluster, tracked, signal } = this.#context;
    const { namespace, pod: name, container } = this.#run;
    const read = (): Promise<Buffer> => {
      const previous = stateOfRun(tracked, this.#run) === 'restarted';
      return readLog(cluster, { metadata: { namespace, name } }, { container, previous }, signal);
    };
    try {
      return (await cluster.client.retryBriefly(read, signal)).toString('latin1');
    } catch (error) {
      signal.throwIfAborted();
      if (!isNeeded || this.#hasWarned) return noteIgnored('read the log', error);
      this.#hasWarned = true;
      const why = hasCode(error, 403)
        ? 'you may not get pods/log'
        : hasCode(error, 404)
          ? 'the pod is gone'
          : explain(error);
      return void this.#reportGap(`what was printed while kjob was not attached is missing: ${why}`);
    }
  }

  #reportGap(message: string): void {
    const { sink, tracked } = this.#context;
    void sink({ type: 'gap', job: tracked.ref, origin: this.#run, message });
  }

  #print(text: string): Promise<void> | undefined {
    return text ? this.#terminal.write(Buffer.from(text, 'latin1'), this.#context.signal) : undefined;
  }
}
