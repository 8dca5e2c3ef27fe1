/** One line of the benchmark's table. */
export type Row = { title: string; measured: string; limit: string; isWithinLimit: boolean };

export const formatMs = (ms: number): string => (ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`);

/** kjob's time as a multiple of the fastest other tool's. */
export function ratioRow(title: string, { kjob = NaN, ...otherTools }: Record<string, number>, limit?: number): Row {
  const ratio = kjob / Math.min(...Object.values(otherTools));
  const others = Object.entries(otherTools).map(([name, ms]) => `${name} ${formatMs(ms)}`);
  return {
    title,
    measured: `${ratio.toFixed(2)}×: ${formatMs(kjob)}; ${others.join(', ')}`,
    limit: limit ? `${limit.toFixed(1)}×` : 'none',
    isWithinLimit: ratio <= (limit ?? Infinity),
  };
}

export const formatRow = ({ title, measured, limit, isWithinLimit }: Row): string =>
  `| ${title} | ${measured} | ${limit} | ${isWithinLimit ? 'holds' : 'MISSED'} |`;
