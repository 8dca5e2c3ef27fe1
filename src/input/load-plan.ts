import { needsServerVersion } from '../manifest/apply-settings.ts';
import { buildPlan, type Inputs } from '../manifest/build-plan.ts';
import type { Draft } from '../manifest/draft.ts';
import type { Upload } from '../manifest/edits/uploads.ts';
import { failedIndexes } from '../manifest/failed-indexes.ts';
import type { SubmitFlags } from '../manifest/flags.ts';
import type { Plan } from '../manifest/plan.ts';
import { combinations, type Params } from '../manifest/settings/matrix.ts';
import { parseSettings, type RunRequest, type Settings } from '../manifest/settings/settings.ts';
import type { Variables } from '../manifest/settings/variables.ts';
import { draftFromCronJob } from '../manifest/sources/cron-job.ts';
import { sourceFromDocuments } from '../manifest/sources/documents.ts';
import { sourceFromEarlierJob } from '../manifest/sources/earlier-job.ts';
import { draftFromImage } from '../manifest/sources/image.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import type { PlanContext } from './context.ts';
import { readEarlierJob } from './earlier-job.ts';
import { parseEnvFile } from './env-file.ts';
import { readTextFile, type InputHost } from './read-file.ts';
import { readUpload } from './uploads.ts';

export type { PlanContext };

/** Reads all input and changes nothing. Flags are checked first, then files, and only then is the cluster asked. */
export async function loadPlan(request: RunRequest, context: PlanContext): Promise<Plan> {
  const { flags } = request;
  const { host } = context;
  const settings = parseSettings(request, host);
  if (flags.filename.length === 0 && !settings.from) settings.retries ??= 0;

  const notices: string[] = [];
  settings.env = new Map([...(await readEnvFiles(flags, host)), ...settings.env]);
  const points = await readPoints(flags, settings, host, notices);
  const uploads: Upload[] = [];
  for (const upload of settings.uploads) uploads.push(await readUpload(upload, host, notices));
  const source = await readSource(flags, settings, context);
  const serverMinor = needsServerVersion(settings) ? await context.serverMinor() : undefined;
  return buildPlan(settings, { ...source, uploads, points, serverMinor, notices });
}

async function readEnvFiles(flags: SubmitFlags, host: InputHost): Promise<Variables> {
  const files = await Promise.all(flags['env-file'].map((path) => readTextFile(path, host)));
  return new Map(files.flatMap((file) => [...parseEnvFile(file, host.env)]));
}

async function readPoints(
  flags: SubmitFlags,
  { matrix }: Settings,
  host: InputHost,
  notices: string[],
): Promise<Params[] | undefined> {
  if (flags.params === undefined) return matrix.size > 0 ? combinations([{}], matrix) : undefined;
  const { parseParams } = await import('./params/params.ts');
  return combinations(parseParams(await readTextFile(flags.params, host), notices), matrix);
}

async function readSource(
  { filename }: SubmitFlags,
  settings: Settings,
  context: PlanContext,
): Promise<Pick<Inputs, 'source' | 'indexes'>> {
  const { from, name } = settings;
  const only = (draft: Draft): Pick<Inputs, 'source'> => ({ source: { drafts: [draft], companions: [], notices: [] } });
  if (from?.kind === 'CronJob') return only(draftFromCronJob(await context.getObject('CronJob', from.name), name));
  if (from) {
    const earlier = await readEarlierJob(from.name, context);
    const indexes = settings.onlyFailed ? failedIndexes(earlier.job) : undefined;
    return { source: sourceFromEarlierJob(earlier, name), indexes };
  }
  if (filename.length === 0) return only(draftFromImage(settings, context.namespace));

  const { readManifests } = await import('./manifests.ts');
  const { namespace, namespaceIsExplicit } = context;
  const source = sourceFromDocuments(await readManifests(filename, context.host), {
    name,
    namespace,
    namespaceIsExplicit,
  });
  if (source.drafts.length > 0) return { source };
  throw new UserError(`there is no Job in ${listed(filename.map((path) => (path === '-' ? 'stdin' : path)))}`, {
    nextStep: 'A manifest for kjob holds at least one object with "kind: Job".',
  });
}
