import type { ParentKind, ParentManifest } from '../kinds/parent-kind.ts';
import { podTemplatesOf, trimParent } from '../kinds/parent-kinds.ts';
import { typedNameOf } from '../objects/job.ts';
import type { JobManifest } from '../objects/manifest.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import { applyPodSettings, type EditInputs } from './apply-settings.ts';
import { allContainers, type Draft, type DraftJob, type DraftPod } from './draft.ts';
import { withLogWrapper } from './edits/log-to.ts';
import { withStartScript } from './edits/start-script.ts';
import { identityOf } from './names.ts';
import type { PlannedJob } from './plan.ts';
import type { JobSettings, RunRequest } from './settings/settings.ts';
import { parentSubmissionMark } from './submission.ts';

/** A JobSet, say, as its manifest has it, with a name and a namespace. */
export type ParentDraft = { kind: ParentKind; manifest: ParentManifest; named: boolean };

const OWN_SIZE = 'its manifest says how many pods it has';
const ONE_POD = 'it needs one Job of one pod';
const NO_SWEEP = 'a sweep is made of batch Jobs';
const REFUSED_BY_ALL: Record<string, string> = {
  array: OWN_SIZE,
  completions: OWN_SIZE,
  parallelism: OWN_SIZE,
  matrix: NO_SWEEP,
  params: NO_SWEEP,
  result: 'results are read from batch Jobs',
  'no-rerun': 'its own controller decides what runs again',
  stdin: ONE_POD,
  tty: ONE_POD,
  overrides: 'it takes part of a batch Job',
};

export function checkParentFlags(kind: ParentKind, { flags, command }: RunRequest): void {
  const values: Record<string, unknown> = { ...flags, command };
  const isGiven = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : (value ?? false) !== false);
  const [flag, why] =
    Object.entries({ ...REFUSED_BY_ALL, ...kind.refusedFlags }).find(([name]) => isGiven(values[name])) ?? [];
  if (flag === undefined) return;
  throw new UserError(`${flag === 'command' ? 'a COMMAND' : `--${flag}`} cannot be used with a ${kind.kind}: ${why}`, {
    nextStep: 'Leave it out, or change the manifest.',
  });
}

/** Applies the flags to each pod template as if it were a Job's. With `-c`, only to those that have that container. */
export function planParent(
  { kind, manifest, named }: ParentDraft,
  settings: JobSettings,
  inputs: EditInputs,
): PlannedJob {
  checkContainerName(manifest, settings.container);
  const drafts: Draft[] = [];
  const podSettings = kind.hasOwnCommand ? { ...settings, command: [] } : settings;
  const edited = kind.mapPods(kind.applySettings(manifest, settings), (template) => {
    const job = { kind: kind.kind, metadata: manifest.metadata, spec: { template } } as DraftJob;
    const draft = applyPodSettings({ job, owned: [], named }, podSettings, inputs);
    drafts.push(draft);
    return templateFor(kind, draft.job);
  });
  if (!drafts[0]) {
    throw new UserError(`${typedNameOf(manifest)} has no pod template`, {
      nextStep: 'Check its spec, and the indentation.',
    });
  }
  const annotations = Object.assign({}, ...drafts.map(({ job }) => job.metadata.annotations)) as Record<string, string>;
  const { suspend, ...rest } = kind.mapPods(edited, () => ({})).spec;
  const wrapped = settings.logTo ? withLogWrappers(kind, edited, drafts, inputs.notices) : edited;
  const job = {
    ...wrapped,
    metadata: { ...drafts[0].job.metadata, annotations: { ...annotations, ...parentSubmissionMark(drafts, rest) } },
    spec: { ...wrapped.spec, suspend: drafts[0].job.spec.suspend ?? suspend },
  };
  const owned = new Map(drafts.flatMap((draft) => draft.owned).map((object) => [identityOf(object), object]));
  return { job: job as JobManifest, owned: [...owned.values()], named };
}

const templateFor = (kind: ParentKind, job: DraftJob): DraftJob['spec']['template'] =>
  kind.hasFixedContainers ? withStartScript(job) : job.spec.template;

/** `drafts` are those of the manifest's pod templates, in order. */
function withLogWrappers(
  kind: ParentKind,
  manifest: ParentManifest,
  drafts: readonly Draft[],
  notices: Set<string>,
): ParentManifest {
  const parallelism = trimParent(kind, manifest).spec?.parallelism;
  const templates = drafts.map(({ job, ...rest }) =>
    templateFor(kind, withLogWrapper({ ...rest, job: { ...job, spec: { ...job.spec, parallelism } } }, notices).job),
  );
  return kind.mapPods(manifest, (template) => templates.shift() ?? template);
}

function checkContainerName(manifest: ParentManifest, wanted: string | undefined): void {
  const containers = podTemplatesOf(manifest).flatMap(({ spec }) => allContainers(spec as DraftPod));
  const names = [...new Set(containers.map(({ name }) => name ?? ''))];
  if (wanted === undefined || names.includes(wanted)) return;
  throw new UserError(`${typedNameOf(manifest)} has no container "${wanted}"`, {
    nextStep: `Pick one for -c from: ${listed(names)}.`,
  });
}
