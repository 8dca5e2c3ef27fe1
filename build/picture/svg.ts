import { applySgr, COLOR_NAMES } from '../../src/tui/scrollback/sgr.ts';
import { PLAIN, type Style } from '../../src/tui/theme.ts';
import { textWidth } from '../../src/support/width.ts';

export type Theme = { background: string; foreground: string; colors: string[] };

export const DARK: Theme = {
  background: '#15181e',
  foreground: '#d8dce3',
  colors: ['#15181e', '#f0706f', '#6fcf7f', '#e5c060', '#66a8f0', '#c78bea', '#56c5d0', '#d8dce3'],
};
export const LIGHT: Theme = {
  background: '#ffffff',
  foreground: '#202328',
  colors: ['#202328', '#c62828', '#1b7f37', '#946a00', '#1660c9', '#8e3bb8', '#0b7c8a', '#c8ccd2'],
};

const CELL = { width: 8.4, height: 19, baseline: 14 };
const PADDING = 12;
const FONT = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
/** The opacity of each block character. They are drawn as rectangles, since font glyphs leave gaps between cells. */
const SHADES: Record<string, number> = { '█': 1, '▓': 0.75, '▒': 0.5, '░': 0.25 };
/** Splits text into runs that can each be drawn as one SVG element. */
const RUNS = /([█▓▒░─│▁-▇])\1*|[!-~]+(?: [!-~]+)*| +|[^]/gu;

/** Screens from `tmux capture-pane -e`, one above the other, each as a window. */
export function screensToSvg(screens: readonly string[], columns: number, theme: Theme): string {
  const width = columns * CELL.width + 2 * PADDING;
  let top = 0;
  const windows = screens.map((screen) => {
    const lines = screen.replace(/\n$/, '').split('\n');
    const height = lines.length * CELL.height + 2 * PADDING;
    const frame = `<rect y="${top}" width="${width}" height="${height}" rx="8" fill="${theme.background}"/>`;
    const text = `<g transform="translate(${PADDING} ${top + PADDING})">\n${drawLines(lines, theme)}\n</g>`;
    top += height + PADDING;
    return frame + text;
  });
  const size = `width="${width}" height="${top - PADDING}" viewBox="0 0 ${width} ${top - PADDING}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="${FONT}" font-size="14">\n${windows.join('\n')}\n</svg>\n`;
}

function drawLines(lines: readonly string[], theme: Theme): string {
  // tmux carries a style over from one line to the next.
  let style = PLAIN;
  const drawn = lines.map((line, row) => {
    let column = 0;
    const layers = { back: '', front: '' };
    // eslint-disable-next-line no-control-regex -- the capture holds SGR sequences
    for (const [index, part] of line.split(/\x1b\[([\d;:]*)m/).entries()) {
      if (index % 2 === 1) style = applySgr(style, part);
      else {
        const { fill, backgroundFill } = fillsOf(style, theme);
        if (backgroundFill && part)
          layers.back += box(column, row, textWidth(part), `fill="${backgroundFill}" shape-rendering="crispEdges"`);
        for (const [run] of part.matchAll(RUNS)) {
          layers.front += drawRun(run, column, row, style, fill);
          column += textWidth(run);
        }
      }
    }
    return layers.back + layers.front;
  });
  return drawn.join('\n');
}

function drawRun(run: string, column: number, row: number, style: Style, fill: string): string {
  const [first = ' '] = run;
  const cells = textWidth(run);
  const opacity = (SHADES[first] ?? 1) * (style.dimColor ? 0.58 : 1);
  const paint = `fill="${fill}"${opacity < 1 ? ` opacity="${opacity}"` : ''}`;
  if (first === ' ') return '';
  if (first in SHADES) return box(column, row, cells, paint, { y: 2 });
  if (/[▁-▇]/.test(first)) return box(column, row, cells, paint, { y: 2, eighths: first.charCodeAt(0) - 0x2580 });
  if (first === '─') return box(column, row, cells, paint, { y: 9 });
  if (first === '│') return box(column, row, cells, paint, { x: 3.7 });
  const position = `x="${round(column * CELL.width)}" y="${row * CELL.height + CELL.baseline}"`;
  const length = cells > 1 ? ` textLength="${round(cells * CELL.width)}"` : '';
  const fontStyle = `${style.bold ? ' font-weight="bold"' : ''}${style.underline ? ' text-decoration="underline"' : ''}`;
  const text = run.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return `<text ${position}${length} ${paint}${fontStyle}>${text}</text>`;
}

function box(
  column: number,
  row: number,
  cells: number,
  paint: string,
  inset: { x?: number; y?: number; eighths?: number } = {},
): string {
  const { x = 0, y = 0, eighths = 8 } = inset;
  const height = round(((CELL.height - 2 * y) * eighths) / 8);
  const size = `width="${round(cells * CELL.width - 2 * x)}" height="${height}"`;
  return `<rect x="${round(column * CELL.width + x)}" y="${round((row + 1) * CELL.height - y - height)}" ${size} ${paint}/>`;
}

function fillsOf(
  { color, backgroundColor, inverse }: Style,
  theme: Theme,
): { fill: string; backgroundFill: string | undefined } {
  const [front, back] = [cssColor(color, theme) ?? theme.foreground, cssColor(backgroundColor, theme)];
  return inverse ? { fill: back ?? theme.background, backgroundFill: front } : { fill: front, backgroundFill: back };
}

/** Colours of the 256-colour palette get the default colour. */
function cssColor(color: Style['color'], theme: Theme): string | undefined {
  return color?.startsWith('rgb') ? color : theme.colors[COLOR_NAMES.findIndex((name) => color?.startsWith(name))];
}

const round = (number: number): number => Math.round(number * 10) / 10;
