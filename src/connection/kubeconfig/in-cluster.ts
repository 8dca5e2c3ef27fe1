import { existsSync } from 'node:fs';
import type { Host } from '../../support/host.ts';
import type { ClusterConfig, UserConfig } from './entries.ts';
import { readTextFile } from './files.ts';

const SERVICE_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';

export type InClusterConfig = { cluster: ClusterConfig; user: UserConfig; namespace: string | undefined };

/** The service account that the kubelet mounts into a pod. Undefined outside a pod. */
export function loadInClusterConfig(env: Host['env'], dir = SERVICE_ACCOUNT_DIR): InClusterConfig | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const mounted = (name: string): string | undefined => [`${dir}/${name}`].find((path) => existsSync(path));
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
