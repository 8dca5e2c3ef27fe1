import { UserError } from '../../support/errors.ts';

/** Node sends headers as Latin-1, and the API server reads them as UTF-8. An error never shows the value. */
export function headerValue(text: string, description: string): string {
  if (!/\p{Cc}/u.test(text)) return Buffer.from(text.trim()).toString('latin1');
  throw new UserError(`${description} holds a line break or a control character`, {
    nextStep: 'Write it on one line.',
  });
}

export function bearer(token: string, description: string): string {
  return `Bearer ${headerValue(token.trim(), description)}`;
}

export function basic(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}
