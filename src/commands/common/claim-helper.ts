import { HELPER_IMAGE } from '../../manifest/added-container.ts';
import { ClaimHelper } from '../../streams/claim/claim-helper.ts';
import { helperNarrator } from '../../streams/claim/helper-narrator.ts';
import { tidy } from '../../streams/copy/job-side.ts';
import type { RemoteSide } from '../../streams/copy/remote-shell.ts';
import type { EventSink } from '../../events/events.ts';
import type { FlagValues } from '../../support/flags.ts';
import type { WaitLimits } from '../../wait/limits.ts';
import type { App, Connected } from '../app.ts';
import type { HELPER_FLAGS } from './helper-flags.ts';
import { parseInteger } from './flags.ts';

export type ClaimUse = {
  claim: string;
  isReadOnly: boolean;
  flags: Partial<FlagValues<typeof HELPER_FLAGS>>;
  limits: WaitLimits;
  /** The command's printer. It gets notices only, and no event of the helper Job. */
  sink: EventSink;
};

/** Calls `use` with a helper Job for the claim, which starts at the first `container()` and is deleted afterwards. */
export async function withClaimHelper<T>(
  app: App,
  { cluster, namespace }: Connected,
  { claim, isReadOnly, flags, limits, sink }: ClaimUse,
  use: (helper: ClaimHelper) => Promise<T>,
): Promise<T> {
  const idOf = (flag: 'run-as-user' | 'fs-group'): number | undefined =>
    flags[flag] === undefined ? undefined : parseInteger(flags[flag], flag, 0);
  const narrator = helperNarrator(app.host.clock, claim, sink);
  const helper = new ClaimHelper(cluster, {
    namespace,
    claim,
    choices: { queue: flags.queue, runAsUser: idOf('run-as-user'), fsGroup: idOf('fs-group') },
    image: flags['helper-image'] ?? HELPER_IMAGE,
    isReadOnly,
    limits,
    sink: narrator.sink,
  });
  const restore = app.redirectEvents((event) => void narrator.sink(event));
  try {
    return await use(helper);
  } finally {
    narrator.stop();
    await helper.close();
    restore();
  }
}

/** Starts the helper. */
export async function claimSide(app: App, helper: ClaimHelper, claim: string): Promise<RemoteSide> {
  app.console.showProgress(() => `starting a helper Job for pvc/${claim}`);
  return {
    container: await helper.container(app.signal).finally(() => app.console.showProgress()),
    findAgain: (signal) => helper.container(signal),
    display: (each) => `pvc/${claim}:${tidy(each)}`,
    whenDenied: "Name the files' owner with --run-as-user; or for a new volume, a group with --fs-group.",
    whenToolMissing: 'Name another with --helper-image.',
  };
}
