import { mainContainerOf, isIndexed, typedNameOf, verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import { containersOf } from '../objects/pod.ts';
import { checkContainerName, chooseJob, type ContainerChoice } from '../streams/container-choice.ts';
import { checkStreamPermission } from '../streams/permission.ts';
import { UserError } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import type { WaitOptions } from '../wait/options.ts';
import { defineCommand, ONE_JOB } from './command.ts';
import { CONTAINER_FLAGS, containerChoiceOf } from './common/container-flags.ts';
import { LIMIT_FLAGS, reconnectTimeoutOf, waitLimitsOf } from './common/flags.ts';
import { openPrinter } from './common/printer.ts';
import { summarize } from './common/summary.ts';
import { resolveName } from './common/targets.ts';

export default defineCommand({
  about: [
    'Return to a Job that was started with shell, run -t or run -i',
    'It shows the last lines, attaches again after a dropped connection or a preemption, and exits as run does. Ctrl-P Ctrl-Q detaches, and leaves the Job running.',
  ],
  usage: ['attach NAME [flags]'],
  examples: [['Return to a shell', 'kubectl kjob attach dev']],
  flags: {
    index: { ...CONTAINER_FLAGS.index, describe: 'This index of an array, or point of a sweep; by default index 0' },
    container: CONTAINER_FLAGS.container,
    ...LIMIT_FLAGS,
  },
  positionals: ONE_JOB,
  contactLostExitCode: EXIT.unknown,
  async run({ flags, names: [name = ''] }, app) {
    const limits = waitLimitsOf(flags);
    const wanted = containerChoiceOf(flags);
    const connected = await app.connect({ reconnectTimeoutMs: reconnectTimeoutOf(flags), isFollowing: true });
    const { cluster, namespace } = connected;
    const [target, { attachedWait }, { waitForJobs }] = await Promise.all([
      resolveName(app, connected, name),
      import('./common/attached.ts'),
      import('../wait/wait-for-jobs.ts'),
    ]);
    const { job, choice } = chooseJob(target, wanted);
    const { container, stdin, tty } = attachableContainer(job, choice);
    await checkStreamPermission(cluster, namespace, 'attach', app.signal);
    const logFormat = { prefix: 'auto', timestamps: false } as const;
    const printer = openPrinter(app, { json: false, logFormat, namespace, jobCount: 1, printEndings: true });
    const index = choice.index ?? (isIndexed(job) ? 0 : undefined);
    const wait: WaitOptions = {
      until: 'end',
      limits,
      failFast: false,
      logs: { follow: true, container, index },
      wantsLastLines: false,
      wantsResults: false,
      sink: printer.sink,
      signal: app.signal,
    };
    const options = { container, index, stdin, tty, isReturning: () => true, detachExitCode: EXIT.success };
    const ends = await waitForJobs(cluster, [job], attachedWait(app, cluster, wait, options)).finally(() =>
      printer.close(),
    );
    return summarize(app, ends, undefined, { followsLogs: true, hasTerminal: tty });
  },
});

function attachableContainer(job: Job, choice: ContainerChoice): { container: string; stdin: boolean; tty: boolean } {
  if (job.parent) {
    throw new UserError(`attach needs a Job, and not ${typedNameOf(job)}`, {
      nextStep: `Name one of its Jobs, or open a shell with: kubectl kjob exec ${typedNameOf(job)} -n ${namespaceOf(job)}`,
    });
  }
  const pod = { spec: job.spec?.template?.spec };
  checkContainerName([pod], choice);
  const container = choice.container ?? mainContainerOf(job) ?? '';
  const { stdin = false, tty = false } = containersOf(pod).find(({ name }) => name === container)?.spec ?? {};
  const args = `${nameOf(job)} -n ${namespaceOf(job)}`;
  if (verdictOf(job)) {
    throw new UserError(`job/${nameOf(job)} has ended`, {
      nextStep: `See what it printed with: kubectl kjob logs ${args}`,
    });
  }
  if (stdin || tty) return { container, stdin, tty };
  throw new UserError(`job/${nameOf(job)} was started without -i or -t, so there is nothing to attach to`, {
    nextStep: `Follow its output with "kubectl kjob logs -f ${args}", or open a shell beside it with: kubectl kjob exec ${args}`,
  });
}
