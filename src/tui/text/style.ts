import { Chalk, type ChalkInstance } from 'chalk';

export const COLOR_NAMES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'] as const;
type BaseColor = (typeof COLOR_NAMES)[number];

/** A colour of the terminal's theme, an entry of its 256-colour palette, or red, green and blue. */
export type Color = BaseColor | `${BaseColor}Bright` | number | readonly [number, number, number];

const ATTRIBUTES = ['bold', 'dim', 'italic', 'underline', 'inverse', 'strikethrough'] as const;

export type Style = { color?: Color; background?: Color } & { [Name in (typeof ATTRIBUTES)[number]]?: boolean };

export const PLAIN: Style = {};
export const BOLD: Style = { bold: true };
export const DIM: Style = { dim: true };

// The view itself uses only the 16 theme colours. Level 3 lets a log's colours through unchanged, as `kubectl logs`
// does.
const chalk = new Chalk({ level: 3 });

/** Without colour, attributes such as inverse are kept, because they mark the selection and the matches. */
export function paint(text: string, style: Style, colored: boolean): string {
  let styler = chalk;
  if (colored && style.color !== undefined) styler = withColor(styler, style.color);
  if (colored && style.background !== undefined) styler = withBackground(styler, style.background);
  for (const attribute of ATTRIBUTES) if (style[attribute]) styler = styler[attribute];
  return styler(text);
}

function withColor(styler: ChalkInstance, color: Color): ChalkInstance {
  if (typeof color === 'string') return styler[color];
  return typeof color === 'number' ? styler.ansi256(color) : styler.rgb(...color);
}

function withBackground(styler: ChalkInstance, color: Color): ChalkInstance {
  if (typeof color === 'number') return styler.bgAnsi256(color);
  if (typeof color !== 'string') return styler.bgRgb(...color);
  return styler[`bg${color.charAt(0).toUpperCase()}${color.slice(1)}` as `bg${Capitalize<typeof color>}`];
}
