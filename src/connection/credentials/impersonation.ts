import { UserError } from '../../support/errors.ts';
import type { RequestHeaders } from '../http/outgoing-request.ts';
import type { UserConfig } from '../kubeconfig/entries.ts';
import { headerValue } from './header-values.ts';

export function impersonationHeaders({ as, asUid, asGroups = [], asExtra }: UserConfig): RequestHeaders {
  const details = [
    ['uid', asUid ? [asUid] : []] as const,
    ['group', asGroups] as const,
    ...[...(asExtra ?? [])].map(([key, values]) => [`extra-${headerName(key)}`, values] as const),
  ].filter(([, values]) => values.length > 0);
  if (!as && details.length > 0) {
    throw new UserError('impersonating a group, UID or extra field requires a user', { nextStep: 'Add --as USER.' });
  }
  const headers: RequestHeaders = {};
  for (const [name, values] of as ? [['user', [as]] as const, ...details] : []) {
    headers[`impersonate-${name}`] = values.map((value) => headerValue(value, `the impersonated ${name}`));
  }
  return headers;
}

/** The API server lower-cases the header's name, then percent-decodes it. */
function headerName(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29').toLowerCase();
}
