import { explain, UserError } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import type { Host } from '../support/host.ts';
import { readChunks } from './read-chunks.ts';

/** The program has started, and did not get all of its input. */
export class InputLost extends UserError {
  override readonly name = 'InputLost';
  override readonly exitCode = EXIT.unknown;
}

/** Throws the signal's reason when it aborts, so that this is not taken for the end of input. */
export async function* readStdin({ stdin }: Host, signal: AbortSignal): AsyncGenerator<Buffer, void> {
  try {
    yield* readChunks(stdin, signal);
  } catch (cause) {
    throw new InputLost(`cannot read stdin, so the program got only part of it: ${explain(cause)}`, { cause });
  }
  signal.throwIfAborted();
}
