/** One line of the benchmark's table. */
export type Row = { work: string; measured: string; limit: string; holds: boolean };

export const duration = (ms: number): string => (ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`);

/** kjob's time against that of the fastest of its peers. */
export function ratioRow(work: string, { kjob = NaN, ...peers }: Record<string, number>, limit?: number): Row {
  const ratio = kjob / Math.min(...Object.values(peers));
  const others = Object.entries(peers).map(([name, ms]) => `${name} ${duration(ms)}`);
  return {
    work,
    measured: `${ratio.toFixed(2)}×: ${duration(kjob)}; ${others.join(', ')}`,
    limit: limit ? `${limit.toFixed(1)}×` : 'none',
    holds: ratio <= (limit ?? Infinity),
  };
}

export const formatRow = ({ work, measured, limit, holds }: Row): string =>
  `| ${work} | ${measured} | ${limit} | ${holds ? 'holds' : 'MISSED'} |`;
