import { nameOf } from '../objects/kubernetes.ts';
import type { ContainerSpec } from '../objects/manifest.ts';
import { MARK, RESULT_SIDECAR, type PointMark } from '../objects/marks.ts';
import { UserError } from '../support/errors.ts';
import type { Draft, DraftJob } from './draft.ts';
import { commandFields, targetContainer } from './edits/container.ts';
import { literalEnvVar, withVariables } from './edits/variables.ts';
import { renameDraft } from './rename.ts';
import type { Params } from './settings/matrix.ts';
import type { JobSettings } from './settings/settings.ts';
import { badValue } from './settings/values.ts';

const PLACEHOLDER = /\{\{ ?([A-Za-z_][\w.-]*) ?\}\}/g;
/** Linux's limit on one environment variable. It is also half of the limit on a Job's annotations. */
const MAX_POINT_BYTES = 128 * 1024;

/** One Job for each point. The Jobs share their common parts, so that a large sweep takes little memory. */
export function sweepPoints(draft: Draft, points: Params[], settings: JobSettings): Draft[] {
  const secret = Object.keys(points[0] ?? {}).find((name) => settings.secretEnv.has(name));
  if (secret) throw badValue('secret-env', secret, 'is also a parameter of the sweep', 'Rename one of them.');
  return points.map((params, index) => {
    const point = asPoint(draft, { version: 1, index, size: points.length, params });
    const target = targetContainer(point.job, settings.container);
    const command = settings.command.map((argument) => fill(argument, params));
    const variables = Object.entries(params).map(([name, value]) => literalEnvVar(name, value));
    const fields = { ...commandFields(command, settings.keepEntrypoint), env: withVariables(target.env, variables) };
    const job = mapContainers(point.job, (container) => {
      if (container === target) return { ...container, ...fields };
      // The sidecar has variables only to expand the subPathExpr of the result's volume.
      const sharesVariables = container.name === RESULT_SIDECAR && container.env;
      return sharesVariables ? { ...container, env: withVariables(container.env, variables) } : container;
    });
    return { ...point, job };
  });
}

/**
 * Returns a notice for each placeholder that will not be filled. Throws if one differs from a parameter only in case.
 */
export function checkPlaceholders({ job }: Draft, names: string[], settings: JobSettings): string[] {
  const placeholders = (args: string[]): string[] =>
    args.flatMap((argument) => [...argument.matchAll(PLACEHOLDER)].map(([, name = '']) => name));
  if (settings.command.length === 0) {
    const { command, args } = targetContainer(job, settings.container);
    const unfilled = placeholders([...(command ?? []), ...(args ?? [])]).filter((name) => names.includes(name));
    return unfilled.map((name) => `a manifest's command is left as written: for {{${name}}} there, write $(${name})`);
  }
  const unknown = placeholders(settings.command).filter((name) => !names.includes(name));
  return unknown.map((name) => {
    const problem = `{{${name}}} in the command is not a parameter of the sweep`;
    const meant = names.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
    if (meant) throw new UserError(problem, { nextStep: `You probably meant {{${meant}}}.` });
    return `${problem}, and stays as it is`;
  });
}

/** The draft as `NAME-INDEX`, marked as a point of the sweep `NAME`. */
export function asPoint(draft: Draft, mark: PointMark): Draft {
  const sweep = nameOf(draft.job);
  const text = JSON.stringify(mark);
  if (Buffer.byteLength(text) > MAX_POINT_BYTES) {
    throw new UserError(`the parameters of point ${mark.index} take more than 128 KiB`, {
      nextStep: 'Send large values as a file, with --upload or --mount.',
    });
  }
  const point = renameDraft(draft, `${sweep}-${mark.index}`);
  // With a shared selector, the Jobs would adopt each other's pods.
  const { selector: _selector, manualSelector: _manual, ...spec } = point.job.spec;
  const metadata = {
    ...point.job.metadata,
    labels: { ...point.job.metadata.labels, [MARK.sweep]: sweep },
    annotations: { ...point.job.metadata.annotations, [MARK.point]: text },
  };
  return { ...point, job: { ...point.job, metadata, spec } };
}

export function mapContainers(job: DraftJob, change: (container: ContainerSpec) => ContainerSpec): DraftJob {
  const { template } = job.spec;
  const { initContainers, containers } = template.spec;
  const pod = { ...template.spec, initContainers: initContainers?.map(change), containers: containers.map(change) };
  return { ...job, spec: { ...job.spec, template: { ...template, spec: pod } } };
}

function fill(argument: string, params: Params): string {
  return argument.replace(PLACEHOLDER, (whole, name: string) =>
    Object.hasOwn(params, name) ? (params[name] ?? '') : whole,
  );
}
