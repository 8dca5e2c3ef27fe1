const LEVELS = '▁▂▃▄▅▆▇█';

/**
 * One cell for each value, the newest at the right. A full cell is the request, or the highest value if that is more.
 * With no request, the highest value is half a cell, since a full one would look like a limit.
 * Where there are more values than cells, a cell shows the highest of several.
 */
export function sparkline(values: readonly number[], request: number | null, width: number): string {
  const full = (request ? Math.max(request, ...values) : 2 * Math.max(...values)) || 1;
  const perCell = Math.ceil(values.length / width);
  let cells = '';
  for (let end = values.length; end > 0; end -= perCell) {
    const value = Math.max(...values.slice(Math.max(0, end - perCell), end));
    cells = LEVELS.charAt(Math.round((value / full) * (LEVELS.length - 1))) + cells;
  }
  return cells;
}
