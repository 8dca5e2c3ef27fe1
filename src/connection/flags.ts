import { LOCAL_PATH, namesOf, type FlagTable, type FlagValues } from '../support/flags.ts';

const group = 'Connection';

// prettier-ignore
export const CONNECTION_FLAGS = {
  namespace: { kind: 'text', short: 'n', value: 'NAME', complete: namesOf('namespaces'), group, describe: "Namespace, instead of the context's" },
  kubeconfig: { kind: 'text', value: 'FILE', complete: LOCAL_PATH, group, describe: 'Kubeconfig, instead of $KUBECONFIG or ~/.kube/config' },
  context: { kind: 'text', value: 'NAME', group, describe: 'Context of the kubeconfig' },
  cluster: { kind: 'text', value: 'NAME', group, describe: 'Cluster of the kubeconfig' },
  user: { kind: 'text', value: 'NAME', group, describe: 'User of the kubeconfig' },
  server: { kind: 'text', short: 's', value: 'URL', group, describe: 'Address of the API server' },
  token: { kind: 'text', value: 'TOKEN', secret: true, group, describe: 'Bearer token' },
  as: { kind: 'text', value: 'USER', group, describe: 'User to impersonate' },
  'as-group': { kind: 'list', value: 'GROUP', group, describe: 'Group to impersonate' },
  'as-uid': { kind: 'text', value: 'UID', group, describe: 'UID to impersonate' },
  'as-user-extra': { kind: 'list', value: 'K=V', group, describe: 'Extra field of the impersonated user' },
  'certificate-authority': { kind: 'text', value: 'FILE', complete: LOCAL_PATH, group, describe: 'Certificates to verify the server with' },
  'client-certificate': { kind: 'text', value: 'FILE', complete: LOCAL_PATH, group, describe: 'Client certificate' },
  'client-key': { kind: 'text', value: 'FILE', complete: LOCAL_PATH, group, describe: 'Key of the client certificate' },
  'tls-server-name': { kind: 'text', value: 'NAME', group, describe: "Name to expect in the server's certificate" },
  'insecure-skip-tls-verify': { kind: 'switch', dangerous: true, group, describe: 'Accept any server certificate, which is unsafe' },
  'request-timeout': { kind: 'text', value: 'DURATION', group, describe: 'Time limit for a single request' },
  'disable-compression': { kind: 'switch', group, describe: 'Do not ask for compressed replies' },
  'cache-dir': { kind: 'text', value: 'DIR', complete: LOCAL_PATH, group, describe: 'Accepted as in kubectl; kjob caches nothing' },
} as const satisfies FlagTable;

export type ConnectionFlags = FlagValues<typeof CONNECTION_FLAGS>;
