import { parseTargetName } from '../../kinds/name-forms.ts';
import type { LogSelection } from '../../logs/selection.ts';
import { checkNameSyntax } from '../../manifest/names.ts';
import { parseClaimFolder } from '../../manifest/settings/files.ts';
import { claimFolderText } from '../../objects/claim-log.ts';
import { ClaimLogPrinter } from '../../streams/claim-logs/print.ts';
import { ClaimLogReader } from '../../streams/claim-logs/read.ts';
import { selectLogs } from '../../streams/claim-logs/select.ts';
import { RemoteShell } from '../../streams/copy/remote-shell.ts';
import { UserError } from '../../support/errors.ts';
import { counted } from '../../support/text.ts';
import type { App, Connected } from '../app.ts';
import type { Invocation } from '../command.ts';
import { claimSide, withClaimHelper } from '../common/claim-helper.ts';
import { LIMIT_FLAGS, reconnectTimeoutOf, waitLimitsOf } from '../common/flags.ts';
import { openPrinter } from '../common/printer.ts';
import { resolveName } from '../common/targets.ts';
import type { LOGS_FLAGS } from './flags.ts';

/** `logs --from`: prints what `run --log-to` left on a claim. The Job need not exist. */
export async function printLogsFromClaim(
  app: App,
  { flags, names }: Pick<Invocation<typeof LOGS_FLAGS>, 'flags' | 'names'>,
  { container, index, pod, failedOnly, tailLines }: LogSelection,
): Promise<void> {
  const folder = parseClaimFolder(flags.from ?? '', 'from');
  const limits = waitLimitsOf({ timeout: flags.timeout, 'stuck-timeout': LIMIT_FLAGS['stuck-timeout'].default });
  const connected = await app.connect({ reconnectTimeoutMs: reconnectTimeoutOf(flags) });
  const { cluster, namespace } = connected;
  const name = await nameOnClaim(app, connected, names[0]);
  const logFormat = { prefix: flags.prefix, timestamps: false };
  const printerOptions = { logFormat, json: flags.output === 'json', namespace, jobCount: 1, printEndings: false };
  const { sink } = openPrinter(app, printerOptions);
  const notify = (message: string): void => void sink({ type: 'notice', job: null, message });
  const selection = { name, allRuns: flags['all-runs'], container, index, pod, failedOnly };
  const claimUse = { claim: folder.claim, isReadOnly: true, flags, limits, sink };

  await withClaimHelper(app, connected, claimUse, async (helper) => {
    const side = await claimSide(app, helper, folder.claim);
    const shell = new RemoteShell(cluster, side, (why) => notify(`${why}; resuming`));
    const reader = new ClaimLogReader(shell, folder, app.signal);
    const found = selectLogs(await reader.list(name), selection);
    if (!found) {
      throw new UserError(`${claimFolderText(folder)} has no log of a Job or sweep named "${name}"`, {
        nextStep: 'Give the same claim and folder as to --log-to. A Job has a log there once its program has started.',
      });
    }
    if (found.earlierRuns > 0) {
      notify(`left out ${counted(found.earlierRuns, 'earlier Job')} of the same name; --all-runs prints every one`);
    }
    const logs = tailLines === undefined ? found.logs : await reader.tails(found.logs, tailLines);
    const printer = openPrinter(app, { ...printerOptions, jobCount: new Set(logs.map(({ job }) => job)).size });
    await reader.print(new ClaimLogPrinter(logs, namespace, printer.sink));
  });
}

/** Only a form such as `@latest` needs the cluster. */
async function nameOnClaim(app: App, connected: Connected, argument: string | undefined): Promise<string> {
  if (argument === undefined) throw new UserError('no Job was named', { nextStep: 'Give the name that it ran under.' });
  const { form, name } = parseTargetName(argument);
  if (form.describeChoice) return (await resolveName(app, connected, argument)).name;
  checkNameSyntax(name);
  return name;
}
