import { jobRefOf } from '../../cluster/cluster.ts';
import { rethrowExplained } from '../../cluster/errors.ts';
import type { EventSink } from '../../events/events.ts';
import { typedNameOf, verdictOf } from '../../objects/job.ts';
import type { Job } from '../../objects/kubernetes.ts';
import { podTemplatesOf } from '../../kinds/parent-kinds.ts';
import type { PodTemplate } from '../../kinds/parent-kind.ts';
import type { JobManifest } from '../../objects/manifest.ts';
import { chooseJob } from '../../streams/container-choice.ts';
import { jobSide, ON_A_CLAIM, pathOnClaim } from '../../streams/copy/job-side.ts';
import type { CopyRequest } from '../../streams/copy/location.ts';
import type { RemoteSide } from '../../streams/copy/remote-shell.ts';
import { NoRunningPod } from '../../streams/errors.ts';
import { findRunningContainer } from '../../streams/find-container.ts';
import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';
import type { App, Connected } from '../app.ts';
import { containerChoiceOf } from '../common/container-flags.ts';
import { waitLimitsOf } from '../common/flags.ts';
import { openPrinter } from '../common/printer.ts';
import { resolveName } from '../common/targets.ts';
import type { CpFlags } from './flags.ts';

type UseSide = (side: RemoteSide, path: string) => Promise<void>;
type SideContext = { app: App; connected: Connected; request: CopyRequest; flags: CpFlags; sink: EventSink };

/** Calls `use` with a container that has the remote path, and with the path as that container knows it. */
export async function withRemoteSide(
  app: App,
  connected: Connected,
  request: CopyRequest,
  flags: CpFlags,
  use: UseSide,
): Promise<void> {
  const { kind, name, path } = request.remote;
  if (kind === 'claim' && (flags.index ?? flags.container) !== undefined) {
    throw new UserError('--index and --container choose a pod of a Job, and a claim has none', {
      nextStep: 'Leave them out.',
    });
  }
  const printer = openPrinter(app, { json: false, namespace: connected.namespace, jobCount: 1, printEndings: false });
  const context = { app, connected, request, flags, sink: printer.sink };
  await (kind === 'claim' ? withClaim(context, name, path, use) : withJob(context, use)).finally(() => printer.close());
}

async function withClaim(context: SideContext, claim: string, path: string, use: UseSide): Promise<void> {
  const { app, connected, request, flags, sink } = context;
  const { claimSide, withClaimHelper } = await import('../common/claim-helper.ts');
  const claimUse = { claim, isReadOnly: request.direction === 'download', flags, limits: waitLimitsOf(flags), sink };
  return withClaimHelper(app, connected, claimUse, async (helper) => use(await claimSide(app, helper, claim), path));
}

async function withJob(context: SideContext, use: UseSide): Promise<void> {
  const { app, connected, request, flags, sink } = context;
  const { cluster } = connected;
  const { name, path } = request.remote;
  const options = { sink, limits: waitLimitsOf(flags), signal: app.signal };
  const choice = containerChoiceOf(flags);
  const target = await resolveName(app, connected, name);
  const { job } = chooseJob(target, choice);
  const label = typedNameOf(job);
  const viaClaim = async (templates: PodTemplate[]): Promise<boolean> => {
    const found = pathOnClaim(templates, choice.container, path);
    if (!found || (found.isReadOnly && request.direction === 'upload')) return false;
    app.console.say(`${label} has no running pod, so this uses pvc/${found.claim}:${found.path}`);
    await withClaim(context, found.claim, found.path, use);
    return true;
  };
  // A Job that is queued again after a preemption may not run for days.
  if ((job.spec?.suspend || verdictOf(job)) && (await viaClaim(await readTemplates(context, job)))) return;
  const container = await findRunningContainer(cluster, target, choice, options).catch(async (error: unknown) => {
    const hasEnded = error instanceof NoRunningPod && error.exitCode === undefined;
    if (!hasEnded) throw error;
    const templates = await readTemplates(context, job);
    if (!(await viaClaim(templates))) throw filesAreGone(error, templates);
  });
  if (container) await use(jobSide(cluster, label, container), path);
}

async function readTemplates({ app, connected }: SideContext, job: Job): Promise<PodTemplate[]> {
  const ref = jobRefOf(job);
  const manifest = await connected.cluster
    .get<JobManifest>(ref, app.signal)
    .catch(rethrowExplained({ ...ref, verb: 'get' }));
  return manifest ? podTemplatesOf(manifest) : [];
}

function filesAreGone({ message }: NoRunningPod, templates: PodTemplate[]): UserError {
  const names = templates
    .flatMap(({ spec }) => spec?.volumes ?? [])
    .flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []);
  const claims = [...new Set(names)].map((name) => `pvc/${name}:PATH`);
  return new UserError(`${message}, and a container's own files go with it`, {
    nextStep:
      claims.length > 0
        ? `What it wrote to a claim is still at ${listed(claims)}.`
        : `${ON_A_CLAIM} For one small file, use run --result.`,
  });
}
