import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import type { AddressInfo, Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type Certificate = { cert: string; key: string };
let certificate: Certificate | undefined;

/** Listens on a free port of the loopback address, and returns that port. */
export function listen(server: Server): Promise<number> {
  return new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve((server.address() as AddressInfo).port)));
}

/** A self-signed certificate for 127.0.0.1 and for `kubernetes`, a name that every API server answers to. */
export function loopbackCertificate(): Certificate {
  if (certificate) return certificate;
  const cwd = mkdtempSync(join(tmpdir(), 'kjob-certificate-'));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout key -out cert';
  const names = '-subj /CN=loopback -addext subjectAltName=IP:127.0.0.1,DNS:localhost,DNS:kubernetes';
  execFileSync('openssl', `${request} ${names}`.split(' '), { cwd, stdio: 'pipe' });
  certificate = { cert: readFileSync(join(cwd, 'cert'), 'utf8'), key: readFileSync(join(cwd, 'key'), 'utf8') };
  rmSync(cwd, { recursive: true });
  return certificate;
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
