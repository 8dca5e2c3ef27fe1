import { MARK } from '../../objects/marks.ts';
import type { DraftJob, Edit, JobSpec } from '../draft.ts';
import type { JobSettings } from '../settings/settings.ts';
import { editRestarts } from './restarts.ts';

type FailureRuleSpec = NonNullable<NonNullable<JobSpec['podFailurePolicy']>['rules']>[number];

/** The Kubernetes minor versions from which these features are on by default. */
const POD_FAILURE_POLICY = 26;
const BACKOFF_LIMIT_PER_INDEX = 29;
const KUBERNETES_DEFAULT_RETRIES = 6;

export function changesRetries({ retries, noRerun, array }: JobSettings): boolean {
  return retries !== undefined || noRerun || array !== undefined;
}

export function editRetries(edit: Edit, settings: JobSettings): void {
  const { metadata, spec } = edit.job;
  if (metadata.annotations?.[MARK.nodes]) return editRestarts(edit, settings);
  if (!changesRetries(settings)) return;

  const inherited = spec.backoffLimitPerIndex ?? spec.backoffLimit ?? KUBERNETES_DEFAULT_RETRIES;
  const retries = settings.noRerun ? 0 : (settings.retries ?? inherited);
  restartInNewPods(edit);
  const isArray = spec.completionMode === 'Indexed';
  if (isArray && edit.serverMinor >= BACKOFF_LIMIT_PER_INDEX) {
    spec.backoffLimitPerIndex = retries;
    delete spec.backoffLimit;
  } else {
    spec.backoffLimit = retries;
    if (isArray) edit.notices.add('before Kubernetes 1.29, indexes share their retries and fail together');
  }

  if (edit.serverMinor < POD_FAILURE_POLICY) return;
  if (settings.noRerun) setDisruptionRule(edit.job, 'FailJob');
  else if (settings.retries !== undefined && !spec.podFailurePolicy?.rules?.some(matchesDisruption)) {
    setDisruptionRule(edit.job, 'Ignore');
  }
}

/**
 * With `OnFailure`, Kubernetes allows no podFailurePolicy, counts retries inexactly, and deletes the pod with its logs.
 */
export function restartInNewPods({ pod, notices }: Edit): void {
  if (pod.restartPolicy === 'OnFailure') notices.add('restartPolicy is now Never, so that each failure counts once');
  pod.restartPolicy = 'Never';
}

/** Puts the rule first: the first match wins, and a disrupted pod also has an exit code that another rule may match. */
function setDisruptionRule({ spec }: DraftJob, action: 'Ignore' | 'FailJob'): void {
  const others = (spec.podFailurePolicy?.rules ?? []).filter((rule) => action === 'Ignore' || rule.action !== 'Ignore');
  const rule = { action, onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] };
  spec.podFailurePolicy = { rules: [rule, ...others.filter((other) => !matchesDisruption(other))] };
  // With a podFailurePolicy, podReplacementPolicy must be `Failed`, which is then the default.
  delete spec.podReplacementPolicy;
}

function matchesDisruption({ onPodConditions }: FailureRuleSpec): boolean {
  return onPodConditions?.some(({ type }) => type === 'DisruptionTarget') ?? false;
}
