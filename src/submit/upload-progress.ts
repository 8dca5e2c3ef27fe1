import { isCodeChunk, sizeOfChunk } from '../manifest/code.ts';
import type { Manifest } from '../objects/manifest.ts';
import type { Clock } from '../support/clock.ts';
import { formatBytes } from '../support/text.ts';

const FIRST_NOTICE_MS = 1500;
const NOTICE_INTERVAL_MS = 5000;

export type UploadProgressOptions = { clock: Clock; onNotice?: (message: string) => void };

/** Sends the objects one after another. If their code takes more than a moment, it reports how far that is. */
export async function sendWithProgress(
  objects: readonly Manifest[],
  send: (object: Manifest) => Promise<unknown>,
  { clock, onNotice }: UploadProgressOptions,
): Promise<void> {
  const sizeOf = (object: Manifest): number => (isCodeChunk(object) ? sizeOfChunk(object) : 0);
  const total = objects.reduce((sum, object) => sum + sizeOf(object), 0);
  let sent = 0;
  let reported: number | undefined;
  const report = (): void => {
    if (sent !== reported) onNotice?.(`uploading the code: ${formatBytes(sent)} of ${formatBytes(total)}`);
    reported = sent;
    cancel = clock.setTimer(NOTICE_INTERVAL_MS, report);
  };
  let cancel = total > 0 ? clock.setTimer(FIRST_NOTICE_MS, report) : undefined;
  try {
    for (const object of objects) {
      await send(object);
      sent += sizeOf(object);
    }
  } finally {
    cancel?.();
  }
}
