import { PLAIN, type Style } from '../theme.ts';

export const COLOR_NAMES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'] as const;

const ATTRIBUTES: Record<number, Style> = {
  1: { bold: true },
  2: { dimColor: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  9: { strikethrough: true },
  22: { bold: false, dimColor: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  29: { strikethrough: false },
  39: { color: undefined },
  49: { backgroundColor: undefined },
};
const EXTENDED = { foreground: 38, background: 48, underline: 58 };

/** The style after `ESC [ parameters m`. Blinking and hidden text are ignored. */
export function applySgr(before: Style, parameters: string): Style {
  let style = before;
  const codes = parameters.split(';').reverse();
  while (codes.length > 0) {
    const [code = 0, ...details] = (codes.pop() ?? '').split(':').map(Number);
    if (code === EXTENDED.foreground || code === EXTENDED.background || code === EXTENDED.underline) {
      const color = details.length > 0 ? colonColor(details) : extendedColor(() => Number(codes.pop()));
      if (code === EXTENDED.foreground) style = { ...style, color };
      if (code === EXTENDED.background) style = { ...style, backgroundColor: color };
    } else {
      style = code === 0 ? PLAIN : { ...style, ...(ATTRIBUTES[code] ?? themeColor(code)) };
    }
  }
  return style;
}

function themeColor(code: number): Style {
  const name = COLOR_NAMES[code % 10];
  if (name === undefined) return PLAIN;
  const bright = `${name}Bright` as const;
  const byTens: Record<number, Style> = {
    3: { color: name },
    4: { backgroundColor: name },
    9: { color: bright },
    10: { backgroundColor: bright },
  };
  return byTens[Math.floor(code / 10)] ?? PLAIN;
}

/** `38:2::R:G:B` may name a colour space before the three values. */
function colonColor(details: number[]): Style['color'] {
  if (details.length > 4) details.splice(1, 1);
  return extendedColor(() => Number(details.shift()));
}

function extendedColor(next: () => number): Style['color'] {
  const byte = (): number => Math.min(255, next() || 0);
  const kind = next();
  if (kind === 5) return `ansi256(${byte()})`;
  return kind === 2 ? `rgb(${byte()},${byte()},${byte()})` : undefined;
}
