import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../support/errors.ts';
import { NEWLINE } from '../../support/log-lines.ts';
import type { LogOptions } from './log-document.ts';
import type { Scrollback } from './scrollback.ts';

/** The containers' own bytes, with `[POD/CONTAINER] ` before each line where they are not all one container's. */
export function savedLogs(logs: Scrollback, { pod, times }: LogOptions): { bytes: Buffer; lines: number } {
  const lines = Array.from({ length: logs.end - logs.first }, (_, at) => logs.at(logs.first + at) ?? [])
    .flat()
    .filter(({ kind, origin }) => kind === 'log' && (pod === undefined || origin.pod === pod));
  const mixed = lines.some(({ origin }) => origin !== lines[0]?.origin);
  const parts: Buffer[] = [];
  for (const { origin, bytes, start, textStart, end } of lines) {
    if (mixed) parts.push(Buffer.from(`[${origin.pod}/${origin.container}] `));
    parts.push(bytes.subarray(times ? start : textStart, end));
    if (bytes[end - 1] !== NEWLINE) parts.push(Buffer.of(NEWLINE));
  }
  return { bytes: Buffer.concat(parts), lines: lines.length };
}

/** Writes `NAME.log`, or `NAME.2.log` and so on where that is taken, and returns the path. */
export async function writeNewLogFile(folder: string, name: string, bytes: Buffer): Promise<string> {
  const stem = name.replace(/[^\w-]/g, '_').replace(/^-|^(?=(?:con|prn|aux|nul|com\d|lpt\d)?$)/i, '_');
  for (let copy = 1; ; copy++) {
    const path = join(folder, `${stem}${copy > 1 ? `.${copy}` : ''}.log`);
    try {
      await writeFile(path, bytes, { flag: 'wx', mode: 0o600 });
      return path;
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      if (code === 'EEXIST') continue;
      const nextStep = 'Start kjob in a folder that you can write to, or use: kubectl kjob logs --log-dir DIR';
      throw new UserError(`cannot write ${path} (${code})`, { nextStep, cause });
    }
  }
}
