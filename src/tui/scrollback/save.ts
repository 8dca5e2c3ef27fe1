import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../support/errors.ts';
import { NEWLINE } from '../../support/log-lines.ts';
import type { LogViewOptions } from './log-document.ts';
import type { Scrollback } from './scrollback.ts';

/** The raw log bytes. With more than one container, each line gets the prefix `[POD/CONTAINER] `. */
export function savedLogs(logs: Scrollback, { pod, times }: LogViewOptions): { bytes: Buffer; lines: number } {
  const lines = Array.from({ length: logs.end - logs.first }, (_, offset) => logs.at(logs.first + offset) ?? [])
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

/** Writes `NAME.log`, or `NAME.2.log` and so on if that exists, and returns the path. */
export async function writeNewLogFile(dir: string, name: string, bytes: Buffer): Promise<string> {
  const stem = name.replace(/[^\w-]/g, '_').replace(/^-|^(?=(?:con|prn|aux|nul|com\d|lpt\d)?$)/i, '_');
  for (let attempt = 1; ; attempt++) {
    const path = join(dir, `${stem}${attempt > 1 ? `.${attempt}` : ''}.log`);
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
