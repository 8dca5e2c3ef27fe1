import { PARENT_KINDS } from '../kinds/parent-kinds.ts';
import { needsServerVersion } from '../manifest/apply-settings.ts';
import { buildPlan, mayHaveChosenUserId, withoutChosenUserIds, type PlanInputs } from '../manifest/build-plan.ts';
import type { Draft } from '../manifest/draft.ts';
import type { Upload } from '../manifest/edits/uploads.ts';
import { failedIndexes } from '../manifest/failed-indexes.ts';
import { checkParentFlags } from '../manifest/parents.ts';
import type { Plan } from '../manifest/plan.ts';
import { placementOn } from '../manifest/settings/gpu.ts';
import { combinations, type Matrix } from '../manifest/settings/matrix.ts';
import { GPU, parseSettings, type RunRequest, type JobSettings } from '../manifest/settings/settings.ts';
import type { Variables } from '../manifest/settings/variables.ts';
import { sourceFromDocuments } from '../manifest/sources/documents.ts';
import { sourceFromEarlierJob } from '../manifest/sources/earlier-job.ts';
import { draftFromImage } from '../manifest/sources/image.ts';
import { LATEST } from '../objects/job.ts';
import { namespaceOf, type Job } from '../objects/kubernetes.ts';
import { queueNameOf } from '../objects/kueue.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import type { PlanContext } from './context.ts';
import { readCronJob } from './cron-job.ts';
import { readEarlierJob } from './earlier-job.ts';
import { parseEnvFile } from './env-file.ts';
import { readTextFile, type InputHost } from './read-file.ts';
import { readUpload } from './uploads.ts';

export type { PlanContext };

/** Reads all input and creates nothing. It checks the flags, then reads files, and only then contacts the cluster. */
export async function loadPlan(
  request: RunRequest,
  context: PlanContext,
  outputPaths: readonly string[] = [],
): Promise<Plan> {
  const { flags } = request;
  const { host } = context;
  const parsed = parseSettings(request, host);
  const settings = { ...parsed, env: new Map([...(await readEnvFiles(flags['env-file'], host)), ...parsed.env]) };
  const sweep = await readPoints(flags.params, settings.matrix, host);
  const notices = [...sweep.notices];
  const uploads: Upload[] = [];
  for (const uploadRequest of settings.uploads) {
    const read = await readUpload(uploadRequest, host);
    uploads.push(read.upload);
    notices.push(...read.notices);
  }
  const packed = settings.code
    ? await (await import('../code/read-code.ts')).readCode(settings.code, host, outputPaths)
    : undefined;
  notices.push(...(packed?.notices ?? []));
  const { source, indexes, importedKeys } = await readSource(flags.filename, settings, context);
  for (const { kind } of source.parents ?? []) checkParentFlags(kind, request);
  const serverMinor = needsServerVersion(settings, source.drafts) ? await context.serverMinor() : undefined;
  const inputs = {
    source,
    indexes,
    importedKeys,
    uploads,
    code: packed?.code,
    points: sweep.points,
    serverMinor,
    notices,
  };
  const placed = await withGpuFlavor(settings, source.drafts[0]?.job ?? {}, context);
  const plan = buildPlan(placed, inputs);
  const leavesUserIds = mayHaveChosenUserId(placed, plan) && (await context.assignsUserIds());
  return leavesUserIds ? withoutChosenUserIds(plan, placed, inputs) : plan;
}

async function withGpuFlavor(settings: JobSettings, job: Job, context: PlanContext): Promise<JobSettings> {
  const name = settings.gpuType;
  if (name === undefined) return settings;
  const queue = settings.queue ?? queueNameOf(job);
  const flavor = await context.getFlavor({ name, resource: GPU, namespace: namespaceOf(job), queue });
  return { ...settings, ...placementOn(flavor, settings) };
}

async function readEnvFiles(paths: readonly string[], host: InputHost): Promise<Variables> {
  const files = await Promise.all(paths.map((path) => readTextFile(path, host)));
  return new Map(files.flatMap((file) => [...parseEnvFile(file, host.env)]));
}

async function readPoints(
  paramsPath: string | undefined,
  matrix: Matrix,
  host: InputHost,
): Promise<Pick<PlanInputs, 'points' | 'notices'>> {
  if (paramsPath === undefined)
    return { points: matrix.size > 0 ? combinations([{}], matrix) : undefined, notices: [] };
  const { parseParams } = await import('./params/params.ts');
  const { points, notices } = parseParams(await readTextFile(paramsPath, host));
  return { points: combinations(points, matrix), notices };
}

async function readSource(
  filename: readonly string[],
  settings: JobSettings,
  context: PlanContext,
): Promise<Pick<PlanInputs, 'source' | 'indexes' | 'importedKeys'>> {
  const { from, name } = settings;
  const only = (draft: Draft): Pick<PlanInputs, 'source'> => ({
    source: { drafts: [draft], companions: [], notices: [] },
  });
  if (from?.kind === 'CronJob') return { source: await readCronJob(from.name, name, context) };
  if (from) {
    const earlier = await readEarlierJob(from.name === LATEST ? await context.latestName() : from.name, context);
    const indexes = settings.onlyFailed ? failedIndexes(earlier.job) : undefined;
    return { source: sourceFromEarlierJob(earlier, name), indexes };
  }
  if (filename.length === 0) {
    // kjob does not read a Secret that it was only asked to refer to.
    const configMaps = settings.envFrom.filter(({ kind }) => kind === 'ConfigMap');
    const keys = await Promise.all(configMaps.map((configMap) => context.configMapKeys(configMap.name)));
    return { ...only(draftFromImage(settings, context.namespace)), importedKeys: keys.flat() };
  }

  const { readManifests } = await import('./manifests.ts');
  const { namespace, namespaceIsExplicit } = context;
  const source = sourceFromDocuments(await readManifests(filename, context.host), {
    name,
    namespace,
    namespaceIsExplicit,
  });
  if (source.drafts.length > 0 || source.parents?.length) return { source };
  throw new UserError(`there is no Job in ${listed(filename.map((path) => (path === '-' ? 'stdin' : path)))}`, {
    nextStep: `A manifest for kjob holds at least one object of kind ${listed(['Job', 'CronJob', ...PARENT_KINDS.map(({ kind }) => kind)], Infinity)}.`,
  });
}
