import { typedName } from '../state/names.ts';
import { forwardPorts } from '../streams/forward/forward-ports.ts';
import { parsePortMappings } from '../streams/forward/port-mappings.ts';
import { EXIT } from '../support/exit-codes.ts';
import { defineCommand, ONE_JOB } from './command.ts';
import { CONTAINER_FLAGS, containerChoiceOf } from './common/container-flags.ts';
import { LIMIT_FLAGS, reconnectTimeoutOf, waitLimitsOf } from './common/flags.ts';
import { announcePorts } from './common/forwarded-ports.ts';
import { openPrinter } from './common/printer.ts';
import { resolveName } from './common/targets.ts';

export default defineCommand({
  about: [
    "Forward local ports to a Job's running pod, until the Job ends",
    'It listens on 127.0.0.1, and sends each connection to the pod that is current. So it outlives a preemption, a retry and a lost connection. Local port 0 picks a free one.',
  ],
  usage: ['port-forward NAME [LOCAL:]PORT... [flags]'],
  examples: [
    ["Open a Job's TensorBoard at http://127.0.0.1:6006", 'kubectl kjob port-forward train 6006'],
    ['Reach a debugger in rank 1, on any free local port', 'kubectl kjob port-forward train 0:5678 --index 1'],
  ],
  flags: {
    ...CONTAINER_FLAGS,
    ...LIMIT_FLAGS,
    timeout: { ...LIMIT_FLAGS.timeout, describe: 'Give up after waiting this long for a running pod' },
  },
  positionals: { ...ONE_JOB, min: 2, max: Infinity, completeMax: 1, describe: 'the name of a Job and a port' },
  contactLostExitCode: EXIT.unknown,
  async run({ flags, names: [name = '', ...ports] }, app) {
    const mappings = parsePortMappings(ports);
    const [choice, limits] = [containerChoiceOf(flags), waitLimitsOf(flags)];
    const connected = await app.connect({ reconnectTimeoutMs: reconnectTimeoutOf(flags), isFollowing: true });
    const { cluster, namespace } = connected;
    const target = await resolveName(app, connected, name);
    const printer = openPrinter(app, { json: false, namespace, jobCount: 1, printEndings: false });
    const report = await forwardPorts(cluster, target, {
      mappings,
      choice,
      limits,
      onListening: (forwarded) => announcePorts(app, forwarded, flags),
      sink: printer.sink,
      signal: app.signal,
    }).finally(() => printer.close());
    app.console.say(
      `${typedName(report)} ${report.state === 'deleted' ? 'was' : 'has'} ${report.state}, so forwarding ends`,
    );
  },
});
