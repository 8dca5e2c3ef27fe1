import { UserError } from '../support/errors.ts';

export type ConfigFile = {
  path: string;
  /** The path as messages show it. */
  name: string;
  /** A project's file may come from a stranger's repository. */
  owner: 'user' | 'project';
};

/** One value of a flag. A list has one for each item, and null clears what lower layers set. */
export type Setting = {
  flag: string;
  value: string | boolean | null;
  /** The key that led to it, if that is not `flag`. */
  key?: string;
  /** Undefined on the command line. It is a function because counting lines is needed only for an error. */
  location?: () => string;
};

/** The top level of a file, one of its profiles, or the command line. */
export type Layer = { name: string; settings: Setting[] };

export type FileLayer = Layer & { file: ConfigFile };

export function badSetting({ location }: Pick<Setting, 'location'>, problem: string, nextStep?: string): UserError {
  return new UserError(location ? `${location()}: ${problem}` : problem, { nextStep });
}

/** Adds the setting's file and line to an error about its value. */
export function locatedAt(setting: Setting, error: unknown): unknown {
  return error instanceof UserError ? badSetting(setting, error.message, error.nextStep) : error;
}
