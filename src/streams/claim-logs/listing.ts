import type { LogOrigin } from '../../events/events.ts';
import type { EndRecord, StartRecord } from '../../objects/claim-log.ts';
import { noteIgnored } from '../../support/debug.ts';

/** Anyone who can write to the claim can put other files there. */
const LISTING_LINE = /^(record|file) (([a-z0-9.-]+)\/([a-z0-9.-]+)\.log) (.*)$/;

export type FileRange = { path: string; offset: number; length: number };

/** What one run of a container wrote. */
export type ClaimLog = {
  job: string;
  origin: LogOrigin;
  range: FileRange;
  /** In milliseconds of the epoch. Without a record, it is when the file last changed. */
  startedAt: number;
  start: Partial<StartRecord> | undefined;
  end: Partial<EndRecord> | undefined;
};

type AnyRecord = Partial<StartRecord & EndRecord>;

/** Reads what the script `LIST` printed. The oldest log comes first. */
export function parseListing(text: string): ClaimLog[] {
  const records = new Map<string, AnyRecord[]>();
  const logs = text.split('\n').flatMap((line) => {
    const [, kind, path = '', job = '', pod = '', rest = ''] = LISTING_LINE.exec(line) ?? [];
    if (!records.has(path)) records.set(path, []);
    if (kind === 'record') records.get(path)?.push(parseRecord(rest));
    if (kind !== 'file') return [];
    const [size = 0, modifiedSeconds = 0] = rest.split(' ').map(Number);
    const runs = runsOf(records.get(path) ?? [], size);
    return runs.map(({ offset, start, end }, restart): ClaimLog => ({
      job,
      origin: { pod, index: integer(start?.index) ?? null, container: String(start?.container ?? 'unknown'), restart },
      range: { path, offset, length: (runs[restart + 1]?.offset ?? size) - offset },
      startedAt: Date.parse(start?.startedAt ?? '') || modifiedSeconds * 1000,
      start,
      end,
    }));
  });
  return logs.sort((a, b) => a.startedAt - b.startedAt);
}

type RecordedRun = Pick<ClaimLog, 'start' | 'end'> & { offset: number };

/** The runs cover the whole file, whatever the records say. */
function runsOf(records: readonly AnyRecord[], size: number): RecordedRun[] {
  const runs: RecordedRun[] = [];
  for (const record of records) {
    const last = runs.at(-1);
    if (record.version === 1) {
      const offset = last ? Math.min(size, Math.max(last.offset, integer(record.offset) ?? 0)) : 0;
      runs.push({ offset, start: record, end: undefined });
    } else if (last && record.exitCode !== undefined) last.end = record;
  }
  return runs.length > 0 ? runs : [{ offset: 0, start: undefined, end: undefined }];
}

const integer = (value: unknown): number | undefined => (Number.isSafeInteger(value) ? (value as number) : undefined);

/** A full disk can cut a record short. */
function parseRecord(text: string): AnyRecord {
  try {
    return (JSON.parse(text) as AnyRecord | null) ?? {};
  } catch (error) {
    return noteIgnored('parse a record of --log-to', error) ?? {};
  }
}
