// Kubernetes objects as the harness sees them: plain JSON, read by path.

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- a wrong path fails the test that takes it
export type Json = any;

export const KUEUE = '/apis/kueue.x-k8s.io/v1beta2';
export const RBAC = '/apis/rbac.authorization.k8s.io/v1';

const GROUP_OF: Record<string, string> = {
  jobs: '/apis/batch/v1',
  cronjobs: '/apis/batch/v1',
  roles: RBAC,
  rolebindings: RBAC,
  workloads: KUEUE,
  localqueues: KUEUE,
  endpointslices: '/apis/discovery.k8s.io/v1',
  jobsets: '/apis/jobset.x-k8s.io/v1alpha2',
  trainjobs: '/apis/trainer.kubeflow.org/v1alpha1',
  trainingruntimes: '/apis/trainer.kubeflow.org/v1alpha1',
  rayjobs: '/apis/ray.io/v1',
  rayclusters: '/apis/ray.io/v1',
};

/** `what` is a resource and what follows it: `jobs`, `jobs/train/status`, `pods?labelSelector=a`. */
export function resourcePath(namespace: string, what: string): string {
  return `${GROUP_OF[what.replace(/[/?].*/, '')] ?? '/api/v1'}/namespaces/${namespace}/${what}`;
}

export function finalCondition(job: Json): Json {
  return job.status?.conditions?.find(
    ({ type, status }: Json) => /^(Complete|Failed)$/.test(type) && status === 'True',
  );
}

/** The body of an API server's refusal. */
export function failureStatus(code: number, reason: string, message = reason): Json {
  return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', code, reason, message };
}
