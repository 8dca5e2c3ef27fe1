import type { App } from '../app.ts';

/** With no script or code among their arguments, these read their program from stdin. */
const INTERPRETER = /^((ba|da|a|k|z)?sh|(i?python|pypy)[\d.]*|node|ruby|perl|php|lua|julia|R)$/;
const NO_PROGRAM_OPTION = /^(-|-[seuxil]+)$/;

export function isBareInterpreter([program = '', ...args]: readonly string[]): boolean {
  return INTERPRETER.test(program.replace(/.*\//, '')) && args.every((arg) => NO_PROGRAM_OPTION.test(arg));
}

/** For a command that gets no stdin. It would exit with 0, having run nothing. */
export function warnOfBareInterpreter(app: App, command: readonly string[]): void {
  if (!isBareInterpreter(command)) return;
  const advice = app.host.stdin.isTTY ? 'To type into it, add -it' : 'To pass it the script on stdin, add -i';
  const message = `warning: ${command[0]} gets no input, so it will end at once. ${advice}`;
  app.report({ type: 'notice', job: null, message, isWarning: true });
}

/** A terminal would echo piped input, and has no end of input. kubectl does the same. */
export function canUseTerminal(app: App, { stdin, tty }: { stdin: boolean; tty: boolean }): boolean {
  if (!stdin || !tty || app.host.stdin.isTTY) return tty;
  app.report({ type: 'notice', job: null, message: 'warning: -t is ignored, since stdin is not a terminal' });
  return false;
}
