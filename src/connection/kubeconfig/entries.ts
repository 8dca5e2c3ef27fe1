import { sep } from 'node:path';
import type { ConfigFields } from './fields.ts';
import type { PemSource } from './files.ts';

export type ContextConfig = { cluster?: string; user?: string; namespace?: string };

export type ClusterConfig = {
  server?: string;
  authority?: PemSource;
  tlsServerName?: string;
  insecure?: boolean;
  proxyUrl?: string;
  disableCompression?: boolean;
  /** The cluster's `client.authentication.k8s.io/exec` extension, which is passed to a credential plugin. */
  pluginConfig?: unknown;
};

export type UserConfig = {
  token?: string;
  tokenFile?: string;
  username?: string;
  password?: string;
  certificate?: PemSource;
  key?: PemSource;
  as?: string;
  asUid?: string;
  asGroups?: readonly string[];
  asExtra?: ReadonlyMap<string, readonly string[]>;
  exec?: ExecPlugin;
  authProvider?: AuthProvider;
};

export type ExecPlugin = {
  apiVersion: string | undefined;
  command: string | undefined;
  args: string[];
  env: Record<string, string>;
  installHint: string | undefined;
  provideClusterInfo: boolean;
  interactiveMode: string | undefined;
};

export type AuthProvider = { name: string | undefined; config: ConfigFields };

export function readContext(fields: ConfigFields): ContextConfig {
  return { cluster: fields.text('cluster'), user: fields.text('user'), namespace: fields.text('namespace') };
}

export function readCluster(fields: ConfigFields): ClusterConfig {
  return {
    server: fields.text('server'),
    authority: readPemSource(fields, 'certificate-authority'),
    tlsServerName: fields.text('tls-server-name'),
    insecure: fields.boolean('insecure-skip-tls-verify'),
    proxyUrl: fields.text('proxy-url'),
    disableCompression: fields.boolean('disable-compression'),
    pluginConfig: fields
      .children('extensions')
      .find((extension) => extension.text('name') === 'client.authentication.k8s.io/exec')
      ?.raw('extension'),
  };
}

export function readUser(fields: ConfigFields): UserConfig {
  const extra = fields.child('as-user-extra');
  const provider = fields.child('auth-provider');
  return {
    token: fields.text('token'),
    tokenFile: fields.path('tokenFile'),
    username: fields.text('username'),
    password: fields.text('password'),
    certificate: readPemSource(fields, 'client-certificate'),
    key: readPemSource(fields, 'client-key'),
    as: fields.text('as'),
    asUid: fields.text('as-uid'),
    asGroups: fields.strings('as-groups'),
    asExtra: new Map(extra.keys.map((key) => [key, extra.strings(key)])),
    exec: fields.raw('exec') ? readExecPlugin(fields.child('exec')) : undefined,
    authProvider: fields.raw('auth-provider')
      ? { name: provider.text('name'), config: provider.child('config') }
      : undefined,
  };
}

export function readPemSource(fields: ConfigFields, key: string): PemSource | undefined {
  const file = fields.path(key);
  const data = fields.text(`${key}-data`);
  return file || data ? { file, data } : undefined;
}

function readExecPlugin(fields: ConfigFields): ExecPlugin {
  const command = fields.text('command');
  return {
    apiVersion: fields.text('apiVersion'),
    // A bare name is looked up on PATH.
    command: command?.includes(sep) || command?.includes('/') ? fields.path('command') : command,
    args: fields.strings('args'),
    env: Object.fromEntries(
      fields.children('env').map((variable) => [variable.text('name') ?? '', variable.text('value') ?? '']),
    ),
    installHint: fields.text('installHint'),
    provideClusterInfo: fields.boolean('provideClusterInfo'),
    interactiveMode: fields.text('interactiveMode'),
  };
}
