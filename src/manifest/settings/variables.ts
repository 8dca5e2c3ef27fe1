import { UserError } from '../../support/errors.ts';
import { badValue } from './values.ts';

export type Environment = Readonly<Record<string, string | undefined>>;
export type Variables = Map<string, string>;

export const VARIABLE_NAME_RULE =
  'Start a name with a letter or "_", and go on with letters, digits, "_", "-" and ".".';

/** The names that every version of Kubernetes takes, both for a variable and for a key of a Secret. */
export const isVariableName = (name: string): boolean => /^[A-Za-z_][\w.-]{0,252}$/.test(name);

export function ownValue(environment: Environment, name: string): string | undefined {
  const value = environment[name];
  return typeof value === 'string' ? value : undefined;
}

/** `K=V`, or `K` for the user's own value. The last of a name counts. */
export function parseVariables(
  texts: readonly string[],
  flag: 'env' | 'secret-env',
  environment: Environment,
): Variables {
  const variables: Variables = new Map();
  for (const text of texts) {
    const [name = ''] = text.split('=', 1);
    const value = text.includes('=') ? text.slice(name.length + 1) : ownValue(environment, name);
    if (isVariableName(name) && value !== undefined) variables.set(name, value);
    else throw flag === 'secret-env' && !/^[A-Z_]+\d?$/.test(text) ? unquotableSecret() : badVariable(flag, name);
  }
  return variables;
}

function badVariable(flag: string, name: string): UserError {
  return isVariableName(name)
    ? badValue(flag, name, 'is not set in your environment', `Export it, or write ${name}=VALUE.`)
    : badValue(flag, name, 'is not the name of a variable', VARIABLE_NAME_RULE);
}

/** After `--secret-env "$TOKEN"`, what stands in the name's place is the secret. */
function unquotableSecret(): UserError {
  return new UserError('a --secret-env is neither NAME=VALUE nor the name of a variable in your environment', {
    nextStep: 'Check each one; it is not shown here, since it may be the secret itself.',
  });
}
