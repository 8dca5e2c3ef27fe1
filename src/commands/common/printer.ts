import { Printer, type PrinterOptions } from '../../output/printer.ts';
import type { App } from '../app.ts';

/** A printer that also receives the app's warnings, errors and contact events. */
export function openPrinter(app: App, options: PrinterOptions): Printer {
  const printer = new Printer(app.console, options);
  app.redirectEvents((event) => void printer.sink(event));
  return printer;
}

/** With `-o json`, an error that comes before any Job is known is an event too. Returns whether `-o json` is set. */
export function startJsonEvents(app: App, { output, namespace }: { output?: string; namespace?: string }): boolean {
  const json = output === 'json';
  if (json) openPrinter(app, { json, namespace: namespace ?? null, jobCount: 0, printEndings: false });
  return json;
}
