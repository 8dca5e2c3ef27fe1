import type { Cluster } from '../../cluster/cluster.ts';
import type { Target } from '../../kinds/kind.ts';
import { STOP_CODES } from '../../objects/pod.ts';
import type { Printer } from '../../output/printer.ts';
import { chooseJob, type ContainerChoice, type RunningContainer } from '../../streams/container-choice.ts';
import { ConnectionBroken, NoRunningPod, PodUnreachable } from '../../streams/errors.ts';
import { execInContainer } from '../../streams/exec.ts';
import { containerRunningNow, waitForContainer } from '../../streams/find-container.ts';
import type { CommandEnd } from '../../streams/protocol.ts';
import { readStdin } from '../../streams/stdin.ts';
import { AbortScope } from '../../support/abort.ts';
import { backoffMs } from '../../support/backoff.ts';
import { ignoreError, noteIgnored } from '../../support/debug.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { Interruption, ReaderLeft } from '../../support/host.ts';
import type { WaitLimits } from '../../wait/limits.ts';
import type { App } from '../app.ts';

/** A container that has just exited refuses for a few seconds before its pod says so. */
const MAX_ATTEMPTS = 5;
const EXPLAIN_TIMEOUT_MS = 3000;

type ExecRequest = {
  command: readonly string[];
  stdin: boolean;
  tty: boolean;
  choice: ContainerChoice;
  limits: WaitLimits;
};

/** Resolves to the command's exit code. */
export async function execInTarget(app: App, cluster: Cluster, target: Target, request: ExecRequest): Promise<number> {
  const { container, end } = await execOnceReachable(app, cluster, target, request);
  if (end.kind === 'notStarted') {
    throw new NoRunningPod(
      `the command could not start in pod ${container.pod}: ${end.message.replace(/: unknown$/, '')}`,
      {
        nextStep: 'Check the command, and that the image has it.',
        exitCode: EXIT.cannotStart,
      },
    );
  }
  if (end.kind === 'exited' && !STOP_CODES.includes(end.code)) return end.code;
  const why = await whyPodStopped(app, cluster, target, request.choice, container);
  if (end.kind === 'unknown') {
    const input = request.stdin && !request.tty ? ', and takes this for the end of its input' : '';
    throw new ConnectionBroken(`the command's outcome is unknown: ${why ?? end.message}`, {
      nextStep: why ? undefined : `It may still be running in pod ${container.pod}${input}.`,
    });
  }
  if (why) app.console.sayEvenIfQuiet(`the command was killed: ${why}`, app.console.colors.red);
  return end.code;
}

async function execOnceReachable(
  app: App,
  cluster: Cluster,
  target: Target,
  request: ExecRequest,
): Promise<{ container: RunningContainer; end: CommandEnd }> {
  const { signal } = app;
  const { choice, limits } = request;
  let printer: Printer | undefined;
  const wait = async (): Promise<RunningContainer> => {
    // Loaded only now, since most commands find a running pod.
    const { openPrinter } = await import('../common/printer.ts');
    printer ??= openPrinter(app, { json: false, namespace: target.namespace, jobCount: 1, printEndings: false });
    return waitForContainer(cluster, target, choice, { sink: printer.sink, limits, signal }).finally(() =>
      printer?.close(),
    );
  };
  for (let attempt = 1; ; attempt++) {
    const container = (await containerRunningNow(cluster, target, choice, signal)) ?? (await wait());
    if (container.index !== null && choice.index === undefined) app.console.say(`using index ${container.index}`);
    try {
      return { container, end: await execWithHost(app, cluster, container, request) };
    } catch (error) {
      if (error instanceof Interruption && !(error instanceof ReaderLeft)) {
        app.console.say(`${error.message}; the command may still be running in pod ${container.pod}`);
      }
      if (!(error instanceof PodUnreachable) || attempt === MAX_ATTEMPTS) throw error;
      noteIgnored('exec', error);
      await cluster.clock.sleep(backoffMs(attempt + 1), signal);
    }
  }
}

async function execWithHost(
  { host, console, signal }: App,
  cluster: Cluster,
  container: RunningContainer,
  { command, stdin, tty }: ExecRequest,
): Promise<CommandEnd> {
  const scope = new AbortScope(signal);
  try {
    if (tty) {
      const { execOnTerminal } = await import('../../streams/shell.ts');
      const onOutput = (data: Buffer): void => console.noteWritten(data);
      return await execOnTerminal(cluster, container, command, { host, readsKeys: stdin, onOutput }, signal);
    }
    const { stdout, stderr } = host;
    const input = stdin ? readStdin(host, scope.signal) : undefined;
    return await execInContainer(
      cluster,
      container,
      { command, stdin: input, mayStopReading: true, stdout, stderr },
      signal,
    );
  } catch (error) {
    // A failed write to stdout aborts the signal a tick later.
    await new Promise(setImmediate);
    signal.throwIfAborted();
    throw error;
  } finally {
    scope.close();
  }
}

/** Undefined where the pod still runs, or nothing can be read in time. */
async function whyPodStopped(
  app: App,
  cluster: Cluster,
  target: Target,
  choice: ContainerChoice,
  { pod }: RunningContainer,
): Promise<string | undefined> {
  const { explainStop } = await import('../../streams/explain-stop.ts');
  const scope = new AbortScope(app.signal, cluster.clock.timeout(EXPLAIN_TIMEOUT_MS));
  return explainStop(cluster, chooseJob(target, choice).job, pod, scope.signal)
    .catch(ignoreError(`find out what happened to pod ${pod}`, app.signal))
    .finally(() => scope.close());
}
