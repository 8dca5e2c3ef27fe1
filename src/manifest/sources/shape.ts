import { UserError } from '../../support/errors.ts';
import type { DraftJob, Resource } from '../draft.ts';
import { isObject } from '../json.ts';

/** A list is written as its one item, and the key `*` stands for every key. */
type Shape = 'text' | 'a number' | 'true or false' | 'an amount' | [Shape] | { [key: string]: Shape };

const TEXTS: Shape = { '*': 'text' };
const NAMED: Shape = { name: 'text' };
const METADATA: Shape = {
  name: 'text',
  generateName: 'text',
  namespace: 'text',
  labels: TEXTS,
  annotations: TEXTS,
  ownerReferences: [{}],
};
const SECURITY: Shape = { capabilities: { add: ['text'], drop: ['text'] }, seccompProfile: {} };
const CONTAINER: Shape = {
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
const POD: Shape = {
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
const JOB: Shape = {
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

/** Checks the types of the fields that kjob reads or changes. All others are the server's to judge. */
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

export function asResource(value: unknown, origin: string): Resource {
  check(value, { metadata: METADATA, data: TEXTS, binaryData: TEXTS, stringData: TEXTS, spec: {} }, '', origin);
  return value as Resource;
}

function check(value: unknown, shape: Shape, path: string, origin: string): void {
  const wanted = typeof shape === 'string' ? shape : describe(shape);
  const found = describe(value);
  if (found !== wanted && !(wanted === 'an amount' && (found === 'text' || found === 'a number'))) {
    // The value is left out, since it may be a secret.
    const needsQuotes = wanted === 'text' && typeof value !== 'object';
    throw new UserError(`${origin}: ${path} must be ${wanted}, and is ${found}`, {
      nextStep: needsQuotes ? 'Put the value in quotes.' : 'Check its value and its indentation.',
    });
  }
  if (Array.isArray(shape)) {
    (value as unknown[]).forEach((item, index) => check(item, shape[0], `${path}[${index}]`, origin));
  } else if (typeof shape === 'object') {
    for (const [key, field] of Object.entries(value as object)) {
      const inner = Object.hasOwn(shape, key) ? shape[key] : shape['*'];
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
