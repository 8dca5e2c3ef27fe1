import { ApiError, hasCode } from '../connection/api-error.ts';
import { noteIgnored } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';

export { ApiError, hasCode, isTransient, mayHaveTakenEffect, retryAfterMs } from '../connection/api-error.ts';
export { ContactLost } from '../connection/contact.ts';

export type ApiOperation = { verb: string; resource: string; namespace: string | undefined; name?: string };

/** Turns an `ApiError` into a `UserError` with a next step. Any other error is returned as it is. */
export function explainApiError(error: unknown, { verb, resource, namespace, name }: ApiOperation): unknown {
  if (!(error instanceof ApiError)) return error;
  const where = namespace === undefined ? 'across all namespaces' : `in namespace ${namespace}`;
  const userError = (problem: string, nextStep: string): UserError =>
    new UserError(problem, { nextStep, cause: error });
  if (error.code === 401) {
    return userError('the server does not accept your credentials', 'Log in again, or check --context and --user.');
  }
  if (isRbacDenial(error)) {
    const detail = /cannot impersonate/.test(error.message) ? `: ${error.message}` : '';
    return userError(
      `you may not ${verb} ${resource} ${where}${detail}`,
      'Check -n and --context, or ask for the permission; kubectl kjob doctor lists what is missing.',
    );
  }
  if (error.code === 404 && /^namespaces /.test(error.message)) {
    return userError(`namespace "${namespace}" does not exist`, 'Pick one for -n from: kubectl get namespaces');
  }
  const what = name === undefined ? resource : `${resource.replace(/s$/, '')}/${name}`;
  const nextStep = error.reason ? 'Correct that and try again.' : 'Check that the server is a Kubernetes API server.';
  return userError(`the server refused to ${verb} ${what}: ${error.message}`, nextStep);
}

/** The same as a handler for `catch`. */
export const rethrowExplained =
  (operation: ApiOperation) =>
  (error: unknown): never => {
    throw explainApiError(error, operation);
  };

/** A handler for `catch`, for a read that has a fallback. */
export function nullIfForbidden(error: unknown): null {
  if (!hasCode(error, 403) || error.isTransient) throw error;
  noteIgnored('read it', error);
  return null;
}

/** Quotas and admission policies answer 403 as well. */
export function isRbacDenial(error: unknown): boolean {
  if (!(error instanceof ApiError) || error.code !== 403) return false;
  return /cannot \w+ (resource|path)/.test(error.message) || !error.message.includes(':');
}
