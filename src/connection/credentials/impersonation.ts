import { UserError } from '../../support/errors.ts';
import type { Headers } from '../http/exchange.ts';
import type { User } from '../kubeconfig/entries.ts';
import { headerValue } from './header-values.ts';

export function impersonationHeaders({ as, asUid, asGroups = [], asExtra }: User): Headers {
  const details = [
    ['uid', asUid ? [asUid] : []] as const,
    ['group', asGroups] as const,
    ...[...(asExtra ?? [])].map(([key, values]) => [`extra-${headerName(key)}`, values] as const),
  ].filter(([, values]) => values.length > 0);
  if (!as && details.length > 0) {
    throw new UserError('a group, UID or extra is impersonated without a user', { nextStep: 'Add --as USER.' });
  }
  const headers: Headers = {};
  for (const [name, values] of as ? [['user', [as]] as const, ...details] : []) {
    headers[`impersonate-${name}`] = values.map((value) => headerValue(value, `the impersonated ${name}`));
  }
  return headers;
}

/** The server lowers the case, then undoes the percent-encoding. */
function headerName(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29').toLowerCase();
}
