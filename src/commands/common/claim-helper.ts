import { HELPER_IMAGE } from '../../manifest/added-container.ts';
import { ClaimHelper } from '../../streams/claim/claim-helper.ts';
import { helperNarrator } from '../../streams/claim/helper-narrator.ts';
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
