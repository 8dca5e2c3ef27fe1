import { resourceOf } from '../cluster/cluster.ts';
import { nameOf } from '../objects/kubernetes.ts';
import { UserError } from '../support/errors.ts';
import { jobAsTarget } from './kinds.ts';
import type { NameForm } from './name-form.ts';
import type { ParentKind } from './parent-kind.ts';
import { groupOf, typeOf } from './parent-kinds.ts';

/** `jobset/NAME`, or as `-o name` prints it, `jobset.jobset.x-k8s.io/NAME`. */
export function parentForm(kind: ParentKind): NameForm {
  return {
    prefix: new RegExp(`^${typeOf(kind)}s?(\\.v\\w+)?(\\.${groupOf(kind).replaceAll('.', '\\.')})?/`, 'i'),
    label: (name) => `${typeOf(kind)}/${name}`,
    isReadOnly: false,
    parentKind: kind,
    async find(name, reader) {
      const parent = await reader.getParent(kind, name);
      return parent && jobAsTarget(parent);
    },
    select(name, jobs) {
      const parent = jobs.find((job) => job.kind === kind.kind && nameOf(job) === name);
      return parent && jobAsTarget(parent);
    },
    jobNames: (name) => [name],
    notFound: (name, { namespace }) =>
      Promise.resolve(
        new UserError(`there is no ${kind.kind} named "${name}" in namespace ${namespace}`, {
          nextStep: `See those that exist with: kubectl get ${resourceOf(kind.kind)} -n ${namespace}`,
        }),
      ),
  };
}
