import { UserError } from '../../support/errors.ts';

const MAX_PORT = 65_535;

/** A `local` port of 0 stands for any free one. */
export type PortMapping = { local: number; remote: number };

/** Reads `PORT`, `LOCAL:PORT`, and kubectl's `:PORT` for a free local port. */
export function parsePortMappings(texts: readonly string[]): PortMapping[] {
  const mappings = texts.map(parsePortMapping);
  const twice = mappings.find(
    ({ local }, index) => local > 0 && mappings.findIndex((one) => one.local === local) < index,
  );
  if (!twice) return mappings;
  throw new UserError(`local port ${twice.local} is given twice`, {
    nextStep: `Give each port its own, or write 0:${twice.remote} for any free one.`,
  });
}

function parsePortMapping(text: string): PortMapping {
  const [, localText, remoteText] = /^(?:(\d*):)?(\d+)$/.exec(text) ?? [];
  const [local, remote] = [Number(localText ?? remoteText), Number(remoteText)];
  if (local <= MAX_PORT && remote >= 1 && remote <= MAX_PORT) return { local, remote };
  const hasAddress = /[.a-z\]].*:\d+$/i.test(text);
  throw new UserError(`"${text}" is not a port to forward`, {
    nextStep: `Write PORT or LOCAL:PORT, with numbers up to ${MAX_PORT}, like 8888 or 0:8888.${hasAddress ? ' kjob listens only on 127.0.0.1.' : ''}`,
  });
}
