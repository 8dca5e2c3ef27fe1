const REDACTED = '<redacted>';

/** The end of an option's or a variable's name. A tokenizer's `--eos-token` is no credential. */
const NAME = String.raw`(?:(?<!(?:bos|eos|pad|unk|sep|cls|mask|stop|per|no)[-_])token|passw(?:or)?d|secret|(?:api|access|secret|private)[-_]?key)`;
const OPTION = String.raw`--[\w-]{0,40}${NAME}`;
/** `$NAME` only refers to a value. */
const VALUE = String.raw`(?!["']?\$[({a-z_])(?:"[^"]+"|'[^']+'|[^\s"'&;]+)`;

const MAY_HOLD_ONE = /token|passw|secret|key|bearer|@/i;
const IN_TEXT = new RegExp(String.raw`(${NAME}=|${OPTION} +(?!-)|\bBearer +)${VALUE}`, 'gi');
const IN_URL = /(:\/\/[^\s/:@]*:)(?!\$)[^\s/@]+(?=@)/g;
const OPTION_ALONE = new RegExp(`^${OPTION}$`, 'i');
const WITH_VALUE = new RegExp(String.raw`^([\w.-]{0,40}${NAME}=)(?!\$[({a-z_])[^]+`, 'i');

/**
 * Hides what plainly is a credential in a command. Whoever may read the Job can read it there, but kjob's output ends
 * up in CI logs and chats.
 */
export function withoutCredentials(command: string[]): string[] {
  if (!command.some((argument) => MAY_HOLD_ONE.test(argument))) return command;
  return command.map((argument, index) => {
    const previous = command[index - 1] ?? '';
    if (OPTION_ALONE.test(previous) && !/^(-|\$\()/.test(argument)) return REDACTED;
    // A shell's script may begin with a variable too, and only there does a space end the value.
    const whole = /^-\w*c$/.test(previous) ? null : WITH_VALUE.exec(argument);
    return whole ? whole[1] + REDACTED : argument.replace(IN_TEXT, `$1${REDACTED}`).replace(IN_URL, `$1${REDACTED}`);
  });
}
