import type { ParentKind, ParentManifest } from '../../kinds/parent-kind.ts';
import { KUEUE_LABEL } from '../../objects/marks.ts';
import { UserError } from '../../support/errors.ts';
import type { JsonObject } from '../json.ts';
import { userMetadata } from './exported.ts';
import { asCoreObject, checkPodTemplate } from './schema.ts';

/** Checks the fields that kjob changes, and removes what the cluster added to a parent that was exported from one. */
export function asParentManifest(kind: ParentKind, value: JsonObject, origin: string): ParentManifest {
  const { status: _status, ...fields } = value;
  const { metadata = {}, spec, ...rest } = asCoreObject(fields, origin);
  if (!spec) throw new UserError(`${origin}: the ${kind.kind} has no spec`, { nextStep: 'Check the indentation.' });
  const isExported = Boolean(metadata?.uid ?? metadata?.resourceVersion);
  // Kueue unsuspended the old one. The new one must wait for its own admission.
  const suspension = isExported && metadata.labels?.[KUEUE_LABEL.queue] && { suspend: true };
  const manifest = {
    ...rest,
    metadata: isExported ? userMetadata({ metadata }) : (metadata ?? {}),
    spec: { ...spec, ...suspension },
  };
  return kind.mapPods(manifest, (template, group) => {
    checkPodTemplate(template, `group "${group}"`, origin);
    return isExported ? { ...template, metadata: userMetadata(template) } : template;
  });
}
