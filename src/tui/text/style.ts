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

// The view's own colours are all the theme's. Those of a log pass as they were printed, as with `kubectl logs`.
const chalk = new Chalk({ level: 3 });

/** Without colour the attributes stay, since they show the selection and the matches. */
export function paint(text: string, style: Style, colored: boolean): string {
  let brush = chalk;
  if (colored && style.color !== undefined) brush = withColor(brush, style.color);
  if (colored && style.background !== undefined) brush = withBackground(brush, style.background);
  for (const attribute of ATTRIBUTES) if (style[attribute]) brush = brush[attribute];
  return brush(text);
}

function withColor(brush: ChalkInstance, color: Color): ChalkInstance {
  if (typeof color === 'string') return brush[color];
  return typeof color === 'number' ? brush.ansi256(color) : brush.rgb(...color);
}

function withBackground(brush: ChalkInstance, color: Color): ChalkInstance {
  if (typeof color === 'number') return brush.bgAnsi256(color);
  if (typeof color !== 'string') return brush.bgRgb(...color);
  return brush[`bg${color.charAt(0).toUpperCase()}${color.slice(1)}` as `bg${Capitalize<typeof color>}`];
}
