import type { Params } from '../../manifest/settings/matrix.ts';
import { UserError } from '../../support/errors.ts';
import { badLine, type TextFile } from '../text-file.ts';
import { csvRows } from './csv.ts';
import { jsonRows } from './json.ts';

/** The points of a `--params` file, in order. */
export function parseParams({ name, text }: TextFile): { points: Params[]; notices: string[] } {
  const isJson = /\.(jsonl?|ndjson)$/i.test(name) || /^\s*(\{|\[\s*([{[\]"\d]|$))/.test(text);
  const { rows, notices } = isJson ? { rows: jsonRows({ name, text }), notices: [] } : csvRows({ name, text });
  if (rows.length === 0) {
    throw new UserError(`${name} holds no points`, { nextStep: 'It needs a header, and one row for each Job.' });
  }
  for (const { line, params } of rows) {
    const binary = Object.keys(params).find((key) => params[key]?.includes('\0'));
    if (binary) throw badLine(name, line, `${binary} holds a NUL character`, 'Send binary data with --upload.');
  }
  return { points: rows.map(({ params }) => params), notices };
}
