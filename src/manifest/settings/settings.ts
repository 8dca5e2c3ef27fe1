import type { ClaimFolder } from '../../objects/claim-log.ts';
import { LATEST } from '../../objects/job.ts';
import { parseQuantity, parseSize } from '../../objects/quantity.ts';
import { UserError } from '../../support/errors.ts';
import type { SubmitFlags } from '../flags.ts';
import { isObject, type JsonObject } from '../json.ts';
import { checkNameSyntax } from '../names.ts';
import { checkFlagCombination, checkLogToCommand } from './conflicts.ts';
import { parseClaimFolder, parseMount, parseResultPath, parseUpload, type Mount, type UploadRequest } from './files.ts';
import { parseGpu } from './gpu.ts';
import { parseMatrix, type Matrix } from './matrix.ts';
import { parsePlacement, type Placement } from './placement.ts';
import {
  badValue,
  ifGiven,
  parseContainerPath,
  parseCount,
  parseObjectName,
  parsePairs,
  parseReference,
  parseSeconds,
} from './values.ts';
import { parseVariables, type Environment, type Variables } from './variables.ts';

/** Above this many indexes, Kubernetes no longer counts failures for each. */
const MAX_INDEXES = 100_000;
export const GPU = 'nvidia.com/gpu';

export type RunRequest = { name: string | undefined; command: string[]; flags: SubmitFlags };

/** Durations are in seconds. */
type CountsAndTimes = {
  retries?: number;
  noRerun: boolean;
  nodes?: number;
  array?: number;
  completions?: number;
  parallelism?: number;
  deadline?: number;
  maxExecTime?: number;
  gracePeriod?: number;
  ttl?: number;
};

/** The flags of `run`, checked and typed. */
export type JobSettings = Placement & CountsAndTimes & ContentSettings;

type ContentSettings = {
  name?: string;
  from?: { kind: 'Job' | 'CronJob'; name: string };
  image?: string;
  container?: string;
  command: string[];
  keepEntrypoint: boolean;
  stdin: boolean;
  tty: boolean;
  env: Variables;
  secretEnv: Variables;
  envFrom: { kind: 'Secret' | 'ConfigMap'; name: string }[];
  workdir?: string;
  imagePullPolicy?: string;
  imagePullSecrets: string[];
  restricted: boolean;
  requests: Record<string, string>;
  limits: Record<string, string>;
  /** The Kueue flavor of `--gpu TYPE:N`. */
  gpuType?: string;
  shmSize?: string;
  code?: string;
  helperImage?: string;
  mounts: Mount[];
  uploads: UploadRequest[];
  logTo?: ClaimFolder;
  overrides?: JsonObject;
  matrix: Matrix;
  onlyFailed: boolean;
  result?: { path: string; via: 'message' | 'sidecar' };
};

/** Makes every check that needs neither a file nor the cluster. */
export function parseSettings(
  { name, command, flags }: RunRequest,
  host: { env: Environment; platform: NodeJS.Platform },
): JobSettings {
  checkFlagCombination(flags);
  checkLogToCommand(flags, command);
  const settings: JobSettings = {
    name: name?.replace(/^jobs?(\.batch)?\//, ''),
    from: ifGiven(flags.from, (text) =>
      text === LATEST ? { kind: 'Job', name: text } : parseReference(text, 'from', ['CronJob', 'Job']),
    ),
    image: flags.image,
    container: ifGiven(flags.container, (text) => parseObjectName(text, 'container')),
    command,
    keepEntrypoint: flags['keep-entrypoint'],
    stdin: flags.stdin,
    tty: flags.tty,
    env: parseVariables(flags.env, 'env', host.env),
    secretEnv: parseVariables(flags['secret-env'], 'secret-env', host.env),
    envFrom: flags['env-from'].map((text) => parseReference(text, 'env-from', ['Secret', 'ConfigMap'])),
    workdir: ifGiven(flags.workdir, (text) => parseContainerPath(text, 'workdir')),
    imagePullPolicy: flags['image-pull-policy'],
    imagePullSecrets: flags['image-pull-secret'].map((text) => parseObjectName(text, 'image-pull-secret')),
    restricted: flags.restricted,
    ...parseResources(flags),
    code: flags.code,
    helperImage: flags['helper-image'],
    mounts: flags.mount.map(parseMount),
    uploads: flags.upload.map((text) => parseUpload(text, host.platform)),
    logTo: ifGiven(flags['log-to'], (text) => parseClaimFolder(text, 'log-to')),
    ...parsePlacement(flags),
    overrides: ifGiven(flags.overrides, parseOverrides),
    ...parseCountsAndTimes(flags),
    matrix: parseMatrix(flags.matrix),
    onlyFailed: flags['only-failed'],
    result: ifGiven(flags.result, (text) => ({
      path: parseResultPath(text),
      via: flags['result-via'] ?? 'message',
    })),
  };
  checkSettings(settings);
  return settings;
}

function parseResources(flags: SubmitFlags): Pick<JobSettings, 'requests' | 'limits' | 'gpuType' | 'shmSize'> {
  const amounts = (flag: 'request' | 'limit'): Record<string, string> =>
    parsePairs(flags[flag], flag, (value, resource) => parseQuantity(resource, value, `--${flag} ${resource}`));
  const both = {
    ...ifGiven(flags.memory, (text) => ({ memory: parseSize(text, '--memory') })),
    ...ifGiven(flags.gpu, (text) => ({ [GPU]: String(parseGpu(text).count) })),
  };
  const cpu = ifGiven(flags.cpu, (text) => ({ cpu: parseQuantity('cpu', text, '--cpu') }));
  return {
    requests: { ...cpu, ...both, ...amounts('request') },
    limits: { ...both, ...amounts('limit') },
    gpuType: ifGiven(flags.gpu, parseGpu)?.type,
    shmSize: ifGiven(flags['shm-size'], (text) => parseSize(text, '--shm-size')),
  };
}

function parseCountsAndTimes(flags: SubmitFlags): CountsAndTimes {
  // A Job from a manifest or from the cluster keeps its own backoffLimit.
  const isFromImage = flags.filename.length === 0 && flags.from === undefined;
  const seconds = (flag: 'deadline' | 'max-exec-time' | 'grace-period' | 'ttl'): number | undefined =>
    ifGiven(flags[flag], (text) => parseSeconds(text, flag));
  return {
    retries: ifGiven(flags.retries, (text) => parseCount(text, 'retries', 0)) ?? (isFromImage ? 0 : undefined),
    noRerun: flags['no-rerun'],
    nodes: ifGiven(flags.nodes, (text) => parseCount(text, 'nodes', 1, MAX_INDEXES)),
    array: ifGiven(flags.array, parseArraySize),
    completions: ifGiven(flags.completions, (text) => parseCount(text, 'completions', 1)),
    parallelism: ifGiven(flags.parallelism, (text) => parseCount(text, 'parallelism', 1)),
    deadline: seconds('deadline'),
    maxExecTime: seconds('max-exec-time'),
    gracePeriod: seconds('grace-period'),
    ttl: seconds('ttl'),
  };
}

function parseArraySize(text: string): number {
  if (!/^\d+[-,%]/.test(text)) return parseCount(text, 'array', 1, MAX_INDEXES);
  const nextStep = 'Write --array=10 for the indexes 0 to 9, and --parallelism=N to limit how many run at a time.';
  throw badValue('array', text, 'is a list of indexes, not a number of pods', nextStep);
}

function parseOverrides(text: string): JsonObject {
  const nextStep = `Write part of a Job, like '{"spec":{"template":{"spec":{"hostname":"trainer"}}}}'.`;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new UserError(`--overrides is not JSON: ${(cause as Error).message}`, { nextStep, cause });
  }
  if (!isObject(value)) throw badValue('overrides', text, 'is not a JSON object', nextStep);
  return value;
}

function checkSettings({ name, from, onlyFailed, env, secretEnv }: JobSettings): void {
  if (name !== undefined) checkNameSyntax(name);
  if (onlyFailed && from?.kind !== 'Job') {
    throw new UserError('--only-failed needs --from job/NAME', {
      nextStep: "Name the array that failed. For a sweep's failed points, use --reattach --replace-failed.",
    });
  }
  const twice = [...secretEnv.keys()].find((key) => env.has(key));
  if (twice) throw badValue('secret-env', twice, 'is also given with --env', 'Give it once.');
}
