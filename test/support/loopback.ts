import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import type { AddressInfo, Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isInstalled } from './require-program.ts';

export type Certificate = { cert: string; key: string };
let certificate: Certificate | undefined;

/** Listens on a free port of the loopback address, and returns that port. */
export function listen(server: Server): Promise<number> {
  return new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve((server.address() as AddressInfo).port)));
}

/** A self-signed certificate for 127.0.0.1 and for `kubernetes`, a name that every API server answers to. */
export function loopbackCertificate(): Certificate {
  return (certificate ??= selfSignedCertificate('loopback', 'IP:127.0.0.1,DNS:localhost,DNS:kubernetes'));
}

export function selfSignedCertificate(commonName: string, altNames: string): Certificate {
  if (!isInstalled('openssl')) throw new Error('The loopback servers need openssl for their certificates. Install it.');
  const cwd = mkdtempSync(join(tmpdir(), 'kjob-certificate-'));
  // The openssl of macOS is LibreSSL, which by default writes explicit curve parameters. Go and Node refuse those.
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -pkeyopt ec_param_enc:named_curve -nodes -keyout key';
  const names = `-subj /CN=${commonName} -addext subjectAltName=${altNames}`;
  execFileSync('openssl', `req -x509 -days 2 -out cert ${key} ${names}`.split(' '), { cwd, stdio: 'pipe' });
  const made = { cert: readFileSync(join(cwd, 'cert'), 'utf8'), key: readFileSync(join(cwd, 'key'), 'utf8') };
  rmSync(cwd, { recursive: true });
  return made;
}

export type KubeconfigParts = { user?: object; cluster?: object; namespace?: string };

/** A kubeconfig with the one context `test`, for a loopback server whose certificate `authority` signed. */
export function loopbackKubeconfig(
  port: number,
  authority: string,
  { user, cluster, namespace }: KubeconfigParts,
): object {
  const server = `https://127.0.0.1:${port}`;
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'test',
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority-data': btoa(authority), ...cluster } }],
    users: [{ name: 'test', user }],
  };
}
