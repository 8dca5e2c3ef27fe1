import { UserError } from '../support/errors.ts';
import { bareForm } from './bare-form.ts';
import { cronJobForm } from './cron-job-form.ts';
import { jobForm } from './job-form.ts';
import { latestForm } from './latest-form.ts';
import type { NameForm, TargetName } from './name-form.ts';
import { parentForm } from './parent-form.ts';
import { PARENT_KINDS, typeOf } from './parent-kinds.ts';

/** The first whose prefix matches is taken. The last one matches every argument. */
const NAME_FORMS: readonly NameForm[] = [latestForm, cronJobForm, ...PARENT_KINDS.map(parentForm), jobForm, bareForm];

export function parseTargetName(argument: string): TargetName {
  const form = NAME_FORMS.find(({ prefix }) => prefix.test(argument)) ?? bareForm;
  const name = argument.replace(form.prefix, '');
  if (/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/.test(name)) return { form, name };
  throw new UserError(`"${argument}" cannot be the name of a Job`, {
    nextStep: `Write NAME or TYPE/NAME, in lower-case letters, digits, - and dots; or @latest. The types are job, cronjob, ${PARENT_KINDS.map(typeOf).join(', ')}.`,
  });
}

/** In order, and each once. */
export function parseTargetNames(args: readonly string[]): TargetName[] {
  return [...new Map(args.map(parseTargetName).map((each) => [each.form.label(each.name), each])).values()];
}
