import type { Flag } from '../support/flags.ts';
import type { WrittenField, WrittenValue } from '../yaml/as-written.ts';
import { resolvePlain } from '../yaml/resolve.ts';
import { badSetting, type Setting } from './layer.ts';

export type Locate = (offset: number) => Pick<Setting, 'location'>;

export const isNull = (value: WrittenValue): boolean =>
  value.kind === 'scalar' && value.isPlain && resolvePlain(value.text) === null;

/** Whether its `K=V` items may also be written as a mapping. */
export const takesMapping = ({ syntax }: Flag): boolean =>
  syntax === 'variable' || syntax === 'variableValues' || syntax === 'pair' || syntax === 'pairs';

/** The values of one key, as the text that the flag would be given. */
export function settingsOf({ key, offset, value }: WrittenField, flag: Flag, locate: Locate): Setting[] {
  const setting = (text: Setting['value'], at = offset): Setting => ({ flag: key, value: text, ...locate(at) });
  const textOf = (item: WrittenValue, at: number, nextStep: string): string => {
    if (item.kind !== 'scalar')
      throw badSetting(locate(at), `${key} has a ${item.kind} where a value belongs`, nextStep);
    if (flag.choices && !flag.choices.includes(item.text)) {
      throw badSetting(locate(at), `${key} cannot be "${item.text}"`, `Use one of: ${flag.choices.join(', ')}.`);
    }
    return item.text;
  };

  if (isNull(value)) return [setting(null)];
  if (flag.kind === 'switch') {
    const isOn = value.kind === 'scalar' ? resolvePlain(value.text) : undefined;
    if (typeof isOn === 'boolean') return [setting(isOn)];
    throw badSetting(locate(offset), `${key} is neither true nor false`, `Write ${key}: true.`);
  }
  if (flag.syntax === 'json' && value.kind === 'mapping') return [setting(JSON.stringify(toJson(value)))];
  if (flag.kind === 'text') return [setting(textOf(value, offset, `Write ${key}: ${flag.value ?? 'VALUE'}.`))];

  const asList = `Write ${key}: ["${flag.value ?? 'VALUE'}", ...].`;
  if (value.kind === 'mapping' && takesMapping(flag)) {
    return value.fields.map((pair) => {
      // To Compose, a name without a value means the local one, and to Kubernetes an empty one.
      if (pair.value.kind === 'scalar' && pair.value.isPlain && pair.value.text === '') {
        throw badSetting(locate(pair.offset), `a name under ${key} has no value`, 'For an empty value, write "".');
      }
      const text =
        flag.syntax === 'variableValues' && pair.value.kind === 'list'
          ? pair.value.items.map((item) => textOf(item, pair.offset, asList).replaceAll(',', '\\,')).join()
          : textOf(pair.value, pair.offset, 'Put the value in quotes.');
      return setting(`${pair.key}=${text}`, pair.offset);
    });
  }
  return (value.kind === 'list' ? value.items : [value]).map((item) => {
    const at = item.kind === 'scalar' ? item.offset : offset;
    return setting(textOf(item, at, asList), at);
  });
}

/** Part of a manifest, so its scalars mean what they would there. */
function toJson(value: WrittenValue): unknown {
  if (value.kind === 'list') return value.items.map(toJson);
  if (value.kind === 'mapping')
    return Object.fromEntries(value.fields.map((field) => [field.key, toJson(field.value)]));
  const resolved = value.isPlain ? resolvePlain(value.text) : value.text;
  // JSON has no way to write these, so the server gets the text and judges it.
  return typeof resolved === 'bigint' || (typeof resolved === 'number' && !Number.isFinite(resolved))
    ? value.text
    : resolved;
}
