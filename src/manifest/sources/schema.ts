import type { Manifest } from '../../objects/manifest.ts';
import { UserError } from '../../support/errors.ts';
import type { DraftJob, CoreObject } from '../draft.ts';
import { isObject } from '../json.ts';

/** `[X]` is a list of X, and the key `*` matches any key. The type names appear in error messages. */
type FieldSchema = 'text' | 'a number' | 'true or false' | 'an amount' | [FieldSchema] | { [key: string]: FieldSchema };

const TEXTS: FieldSchema = { '*': 'text' };
const NAMED: FieldSchema = { name: 'text' };
const METADATA: FieldSchema = {
  name: 'text',
  generateName: 'text',
  namespace: 'text',
  labels: TEXTS,
  annotations: TEXTS,
  ownerReferences: [{}],
};
const SECURITY: FieldSchema = { capabilities: { add: ['text'], drop: ['text'] }, seccompProfile: {} };
const CONTAINER: FieldSchema = {
  name: 'text',
  image: 'text',
  command: ['text'],
  args: ['text'],
  workingDir: 'text',
  env: [{ name: 'text', value: 'text', valueFrom: { secretKeyRef: NAMED, configMapKeyRef: NAMED } }],
  envFrom: [{ secretRef: NAMED, configMapRef: NAMED }],
  ports: [{}],
  resources: { requests: { '*': 'an amount' }, limits: { '*': 'an amount' } },
  volumeMounts: [{ name: 'text', mountPath: 'text', subPath: 'text' }],
  securityContext: SECURITY,
};
const POD: FieldSchema = {
  containers: [CONTAINER],
  initContainers: [CONTAINER],
  volumes: [
    {
      name: 'text',
      configMap: NAMED,
      secret: { secretName: 'text' },
      projected: { sources: [{ configMap: NAMED, secret: NAMED }] },
    },
  ],
  imagePullSecrets: [NAMED],
  nodeSelector: TEXTS,
  tolerations: [{}],
  schedulingGates: [NAMED],
  securityContext: SECURITY,
  restartPolicy: 'text',
  subdomain: 'text',
};
const JOB: FieldSchema = {
  metadata: METADATA,
  spec: {
    completions: 'a number',
    parallelism: 'a number',
    backoffLimit: 'a number',
    backoffLimitPerIndex: 'a number',
    completionMode: 'text',
    suspend: 'true or false',
    manualSelector: 'true or false',
    selector: { matchLabels: TEXTS },
    podFailurePolicy: { rules: [{ onPodConditions: [{}] }] },
    template: { metadata: METADATA, spec: POD },
  },
};

/** Checks the types of the fields that kjob reads or changes. The server validates the rest. */
export function asDraftJob(value: unknown, origin: string): DraftJob {
  check(value, JOB, '', origin);
  const job = value as Partial<DraftJob>;
  if (!job.spec?.template?.spec?.containers?.length) {
    throw new UserError(`${origin}: the Job has no containers`, {
      nextStep: 'List them under spec.template.spec.containers, and check the indentation.',
    });
  }
  return { ...job, metadata: job.metadata ?? {}, spec: job.spec };
}

export function asCronJob(value: unknown, origin: string): Manifest {
  check(value, { metadata: METADATA, spec: { jobTemplate: JOB } }, '', origin);
  const cronJob = value as Manifest & { spec?: { jobTemplate?: Partial<DraftJob> } };
  if (cronJob.spec?.jobTemplate?.spec?.template?.spec?.containers?.length) return cronJob;
  throw new UserError(`${origin}: the CronJob has no containers`, {
    nextStep: 'List them under spec.jobTemplate.spec.template.spec.containers, and check the indentation.',
  });
}

/** `where` names the template in errors. */
export function checkPodTemplate(template: unknown, where: string, origin: string): void {
  check(template, { metadata: METADATA, spec: POD }, `${where}: template`, origin);
  if ((template as DraftJob['spec']['template']).spec?.containers?.length) return;
  throw new UserError(`${origin}: ${where} has no containers`, {
    nextStep: "List them under its pod template's spec.containers, and check the indentation.",
  });
}

export function asCoreObject(value: unknown, origin: string): CoreObject {
  check(value, { metadata: METADATA, data: TEXTS, binaryData: TEXTS, stringData: TEXTS, spec: {} }, '', origin);
  return value as CoreObject;
}

function check(value: unknown, schema: FieldSchema, path: string, origin: string): void {
  const wanted = typeof schema === 'string' ? schema : describe(schema);
  const found = describe(value);
  if (found !== wanted && !(wanted === 'an amount' && (found === 'text' || found === 'a number'))) {
    // The value is left out, since it may be a secret.
    const needsQuotes = wanted === 'text' && typeof value !== 'object';
    throw new UserError(`${origin}: ${path} must be ${wanted}, and is ${found}`, {
      nextStep: needsQuotes ? 'Put the value in quotes.' : 'Check its value and its indentation.',
    });
  }
  if (Array.isArray(schema)) {
    (value as unknown[]).forEach((item, index) => check(item, schema[0], `${path}[${index}]`, origin));
  } else if (typeof schema === 'object') {
    for (const [key, field] of Object.entries(value as object)) {
      const inner = Object.hasOwn(schema, key) ? schema[key] : schema['*'];
      if (inner && field != null) check(field, inner, path ? `${path}.${key}` : key, origin);
    }
  }
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (isObject(value)) return 'a mapping';
  if (typeof value === 'string') return 'text';
  if (typeof value === 'boolean') return 'true or false';
  return value == null ? 'empty' : 'a number';
}
