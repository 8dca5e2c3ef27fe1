import { listed } from '../support/text.ts';

const CREDENTIAL_NAMES = [
  /(^|\/)\.env(\.(?!example$|sample$|template$|dist$)[^/]+)?$/,
  /(^|\/)(\.netrc|\.pypirc|\.pgpass|\.git-credentials|kubeconfig|kaggle\.json|id_(rsa|dsa|ecdsa|ed25519))$/,
  /(^|\/)(\.aws\/credentials|\.kube\/config|\.docker\/config\.json)$/,
  /\.(p12|pfx)$/,
];
/** A PEM key, also inside the JSON of a cloud's service account. Code that only mentions the header does not match. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+(Proc-Type|Version|[A-Za-z0-9+/]{40})/;
const SEARCHED_BYTES = 16 * 1024;

/** `start` is the file's content, or its beginning. */
export function looksLikeCredential(path: string, start: Buffer): boolean {
  const searched = start.subarray(0, SEARCHED_BYTES);
  const hasKey = searched.includes('PRIVATE KEY') && PRIVATE_KEY.test(searched.toString('latin1'));
  return hasKey || CREDENTIAL_NAMES.some((pattern) => pattern.test(path));
}

export function credentialWarning(flag: 'code' | 'upload', paths: readonly string[]): string {
  const looks = paths.length === 1 ? 'looks like a credential' : 'look like credentials';
  return `warning: --${flag} sends ${listed(paths)}, which ${looks}, to a ConfigMap that others in the namespace may read`;
}
