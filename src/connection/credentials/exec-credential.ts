import { decodeText } from '../../support/decode-text.ts';
import { UserError } from '../../support/errors.ts';
import { parseDocuments } from '../../yaml/read.ts';
import type { ClusterConfig, ExecPlugin } from '../kubeconfig/entries.ts';
import { ConfigFields } from '../kubeconfig/fields.ts';
import { readPem } from '../kubeconfig/files.ts';
import type { Credentials } from './cache.ts';
import { bearer } from './header-values.ts';

/** The value of KUBERNETES_EXEC_INFO. */
export function execInfo(plugin: ExecPlugin, cluster: ClusterConfig, interactive: boolean): string {
  const spec = { cluster: plugin.provideClusterInfo ? clusterInfo(cluster) : undefined, interactive };
  return `${JSON.stringify({ kind: 'ExecCredential', apiVersion: plugin.apiVersion, spec })}\n`;
}

/** Errors never quote the output, because it holds secrets. */
export function readExecCredential(output: Buffer, plugin: ExecPlugin): Credentials {
  const name = `the credential plugin ${plugin.command}`;
  const fail = (problem: string): never => {
    throw new UserError(`${name} ${problem}`, { nextStep: 'Run it by hand to see what it prints, or update it.' });
  };
  const credential = parseOutput(output, `the output of ${name}`) ?? fail('printed no ExecCredential');
  const apiVersion = credential.text('apiVersion') ?? plugin.apiVersion;
  if (apiVersion !== plugin.apiVersion)
    fail(`returned apiVersion ${apiVersion}, but the kubeconfig says ${plugin.apiVersion}`);
  const status = credential.child('status');
  const [token, cert, key] = ['token', 'clientCertificateData', 'clientKeyData'].map((field) => status.text(field));
  if (!cert !== !key) fail('returned only one of clientCertificateData and clientKeyData');
  if (!token && !cert) fail('returned neither a token nor a certificate');
  const expiry = status.text('expirationTimestamp');
  const expiresAt = expiry ? Date.parse(expiry) : Infinity;
  if (Number.isNaN(expiresAt)) fail('returned an expirationTimestamp that is not a time');
  return {
    authorization: token && bearer(token, `the token from ${name}`),
    certificate: cert && key ? { cert, key } : undefined,
    expiresAt,
  };
}

function parseOutput(output: Buffer, name: string): ConfigFields | undefined {
  try {
    const credential = new ConfigFields(parseDocuments(decodeText(output, name), name)[0]?.value, name);
    return credential.raw('status') ? credential : undefined;
  } catch {
    // The parser's message can quote a secret, so the caller reports this in its own words.
    return undefined;
  }
}

function clusterInfo(cluster: ClusterConfig): object {
  const ca = readPem(cluster.authority ?? {}, 'certificate-authority');
  return {
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.insecure || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster.proxyUrl,
    'disable-compression': cluster.disableCompression || undefined,
    config: cluster.pluginConfig ?? null,
  };
}
