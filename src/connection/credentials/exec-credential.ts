import { decodeText } from '../../support/decode-text.ts';
import { UserError } from '../../support/errors.ts';
import { parseDocuments } from '../../yaml/read.ts';
import type { Cluster, ExecPlugin } from '../kubeconfig/entries.ts';
import { Fields } from '../kubeconfig/fields.ts';
import { readPem } from '../kubeconfig/files.ts';
import type { Credentials } from './cache.ts';
import { bearer } from './header-values.ts';

/** The value of KUBERNETES_EXEC_INFO. */
export function execInfo(plugin: ExecPlugin, cluster: Cluster, interactive: boolean): string {
  const spec = { cluster: plugin.provideClusterInfo ? clusterInfo(cluster) : undefined, interactive };
  return `${JSON.stringify({ kind: 'ExecCredential', apiVersion: plugin.apiVersion, spec })}\n`;
}

/** No error quotes the output, which holds secrets. */
export function readExecCredential(output: Buffer, plugin: ExecPlugin): Credentials {
  const name = `the credential plugin ${plugin.command}`;
  const refuse = (fault: string): never => {
    throw new UserError(`${name} ${fault}`, { nextStep: 'Run it by hand to see what it prints, or update it.' });
  };
  const reply = parseReply(output, `the output of ${name}`) ?? refuse('printed no ExecCredential');
  const apiVersion = reply.text('apiVersion') ?? plugin.apiVersion;
  if (apiVersion !== plugin.apiVersion) refuse(`speaks ${apiVersion}, but the kubeconfig says ${plugin.apiVersion}`);
  const status = reply.child('status');
  const [token, cert, key] = ['token', 'clientCertificateData', 'clientKeyData'].map((field) => status.text(field));
  if (!cert !== !key) refuse('gave only one of a certificate and its key');
  if (!token && !cert) refuse('gave neither a token nor a certificate');
  const expiry = status.text('expirationTimestamp');
  const expiresAt = expiry ? Date.parse(expiry) : Infinity;
  if (Number.isNaN(expiresAt)) refuse('gave an expirationTimestamp that is not a time');
  return {
    authorization: token && bearer(token, `the token from ${name}`),
    certificate: cert && key ? { cert, key } : undefined,
    expiresAt,
  };
}

function parseReply(output: Buffer, name: string): Fields | undefined {
  try {
    const reply = new Fields(parseDocuments(decodeText(output, name), name)[0]?.value, name);
    return reply.raw('status') ? reply : undefined;
  } catch {
    return undefined;
  }
}

function clusterInfo(cluster: Cluster): object {
  const authority = readPem(cluster.authority ?? {}, 'certificate-authority');
  return {
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.insecure || undefined,
    'certificate-authority-data': authority && Buffer.from(authority).toString('base64'),
    'proxy-url': cluster.proxyUrl,
    'disable-compression': cluster.disableCompression || undefined,
    config: cluster.pluginConfig ?? null,
  };
}
