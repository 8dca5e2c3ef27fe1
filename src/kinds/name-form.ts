import type { Job } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import type { UserError } from '../support/errors.ts';
import type { JobReader, Target } from './kind.ts';
import type { ParentKind } from './parent-kind.ts';

/** An argument that names a target, such as `train` or `cronjob/nightly`. `name` is without the type. */
export type TargetName = { form: NameForm; name: string };

/** Reads the objects of one namespace. */
export type NamespaceReader = JobReader & {
  namespace: string;
  /** The name that this user's submissions are marked with. */
  currentUser(): Promise<string | undefined>;
  /** Every Job. Rejects where the user may not list them. */
  listAll(): Promise<Job[]>;
  /** The parents of every kind that the cluster has and the user may list. */
  listParents(): Promise<Job[]>;
  /** Undefined where it does not exist, and null where the user may not get it. */
  getObject(resource: string, name: string): Promise<Manifest | undefined | null>;
};

/** One way to name a target on the command line. To add one, list it in `name-forms.ts`. */
export type NameForm = {
  /** Matches the start of an argument of this form. The rest is the name. */
  prefix: RegExp;
  /** The argument as messages write it. */
  label(name: string): string;
  /** For a form that stands for different Jobs over time, such as `the newest Job of cronjob/nightly`. */
  describeChoice?: (name: string) => string;
  /** Whether the commands that change Jobs refuse it, since it could be taken for another object. */
  isReadOnly: boolean;
  /** For a form that names one kind of parent. */
  parentKind?: ParentKind;
  /** Whether it stands for a parent of any kind, where no Job has the name. */
  isBare?: boolean;
  find(name: string, reader: NamespaceReader): Promise<Target | undefined>;
  /** What the name stands for among these Jobs. */
  select(name: string, jobs: readonly Job[]): Target | undefined;
  /** The Jobs to poll for where listing is forbidden. Undefined where their names cannot be known. */
  jobNames: (name: string) => string[] | undefined;
  /** For `--await`: a warning, where something shows that no Job is coming. */
  warnOfWait?: (name: string, reader: NamespaceReader) => Promise<string | undefined>;
  /** Says why `find` found nothing. */
  notFound(name: string, reader: NamespaceReader): Promise<UserError>;
};

export const labelOf = ({ form, name }: TargetName): string => form.label(name);
