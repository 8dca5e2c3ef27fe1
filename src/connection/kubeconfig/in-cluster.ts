import { existsSync } from 'node:fs';
import type { Host } from '../../support/host.ts';
import type { Cluster, User } from './entries.ts';
import { readTextFile } from './files.ts';

const ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

export type PodAccount = { cluster: Cluster; user: User; namespace: string | undefined };

/** The service account that the kubelet mounts, where this runs in a pod. */
export function findPodAccount(env: Host['env'], folder = ACCOUNT_FOLDER): PodAccount | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const mounted = (name: string): string | undefined => [`${folder}/${name}`].find((path) => existsSync(path));
  const tokenFile = host && port && mounted('token');
  if (!tokenFile) return undefined;
  const namespaceFile = mounted('namespace');
  return {
    cluster: {
      server: `https://${host.includes(':') ? `[${host}]` : host}:${port}`,
      authority: { file: mounted('ca.crt') },
    },
    user: { tokenFile },
    namespace: env.POD_NAMESPACE || (namespaceFile && readTextFile(namespaceFile, 'namespace file').trim()),
  };
}
