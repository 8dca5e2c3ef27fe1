import type { Code } from './code.ts';
import { allContainers, type Draft, type Edit } from './draft.ts';
import { editCodeContainer } from './edits/code.ts';
import { editContainer, targetContainer } from './edits/container.ts';
import { editCounts, editTimeLimits } from './edits/counts.ts';
import { editFiles } from './edits/files.ts';
import { editLogTo } from './edits/log-to.ts';
import { applyOverrides } from './edits/overrides.ts';
import { checkUnqueued, editPlacement, editQueue } from './edits/placement.ts';
import { editRanks } from './edits/ranks.ts';
import { editResources } from './edits/resources.ts';
import { editRestricted } from './edits/restricted.ts';
import { editResult } from './edits/result.ts';
import { changesRetries, editRetries } from './edits/retries.ts';
import { editStreams } from './edits/streams.ts';
import type { Upload } from './edits/uploads.ts';
import { editVariables } from './edits/variables.ts';
import { deepCopy } from './json.ts';
import type { JobSettings } from './settings/settings.ts';

export type EditInputs = Pick<Edit, 'serverMinor' | 'assignsUserIds' | 'isOneOfMany' | 'notices'> & {
  uploads: Upload[];
  code: Code | undefined;
};

export function needsServerVersion(settings: JobSettings, drafts: readonly Draft[]): boolean {
  const { result, mounts, overrides } = settings;
  const mayHaveVolumes = mounts.length > 0 || overrides || drafts.some(({ job }) => job.spec.template.spec.volumes);
  return changesRetries(settings) || result?.via === 'sidecar' || Boolean(result && mayHaveVolumes);
}

/** Returns a copy of the draft with every flag applied. The order matters: later edits read what earlier ones wrote. */
export function applySettings(draft: Draft, settings: JobSettings, { uploads, code, ...context }: EditInputs): Draft {
  const { job, owned, named } = deepCopy(draft);
  const container = targetContainer(job, settings.container);
  const edit: Edit = { job, owned, named, pod: job.spec.template.spec, container, ...context };

  editLogTo(edit, settings);
  editContainer(edit, settings);
  editStreams(edit, settings);
  editVariables(edit, settings);
  editResources(edit, settings);
  editFiles(edit, settings, uploads, code);
  editPlacement(edit, settings);
  editQueue(edit, settings);
  editCounts(edit, settings);
  editTimeLimits(edit, settings);
  editRanks(edit, settings);
  editRetries(edit, settings);
  editRestricted(edit, settings);
  editCodeContainer(edit, settings);
  editResult(edit, settings);

  const result = { job: settings.overrides ? applyOverrides(job, settings.overrides) : job, owned: edit.owned, named };
  if (settings.noRerun) checkUnqueued(result);
  return result;
}

/** The same for one pod template of a parent, with the flags that do not depend on a Job's own spec. */
export function applyPodSettings(
  draft: Draft,
  settings: JobSettings,
  { uploads, code, ...context }: EditInputs,
): Draft {
  const { job, owned, named } = deepCopy(draft);
  const pod = job.spec.template.spec;
  const isChosen =
    settings.container === undefined || allContainers(pod).some(({ name }) => name === settings.container);
  const container = targetContainer(job, isChosen ? settings.container : undefined);
  const edit: Edit = { job, owned, named, pod, container, ...context };

  if (isChosen) {
    if (settings.logTo) editLogTo(edit, settings);
    editContainer(edit, settings);
    editVariables(edit, settings);
    editResources(edit, settings);
    editFiles(edit, settings, uploads, code);
  }
  editPlacement(edit, settings);
  editQueue(edit, settings);
  editTimeLimits(edit, { ...settings, deadline: undefined, ttl: undefined });
  editRestricted(edit, settings);
  editCodeContainer(edit, settings);
  return { job, owned: edit.owned, named };
}
