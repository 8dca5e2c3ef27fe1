import type { ReactNode } from 'react';
import { formatCores, formatMemory } from '../../output/usage-text.ts';
import type { JobReport } from '../../state/report.ts';
import { highestUsage, type Usage, type UsageSample } from '../../state/usage.ts';
import { formatCoarseDuration } from '../../support/time.ts';
import { span, type Spans } from '../pane/spans.ts';
import { ACCENT, DIM, WARNING } from '../theme.ts';
import { useView } from './hooks.ts';
import { sparkline } from './sparkline.ts';
import { Field, Styled } from './text.tsx';

export const FORMATS: Record<keyof Usage, (amount: number) => string> = {
  cpuCores: formatCores,
  memoryBytes: formatMemory,
};

/** Above this share of its memory request, a pod is near the limit that usually equals it. */
const HIGH_MEMORY = 0.9;

/** CPU and memory over time, summed over the pods, against what those request. Nothing until there is a sample. */
export function UsageCharts({ report, width }: { report: JobReport; width: number }): ReactNode {
  const samples = useView().store.usage.get(report.uid) ?? [];
  const [first, last] = [samples[0], samples.at(-1)];
  if (!first || !last) return null;
  const chartWidth = Math.max(8, Math.floor(width * 0.35));
  const period = samples.length > 1 ? ` in ${formatCoarseDuration(last.at - first.at)}` : '';
  const row = (name: keyof Usage, unit: string): Spans => {
    const request = (report.requests[name] ?? 0) * last.pods.length;
    const format = FORMATS[name];
    const chart = sparkline(
      samples.map(({ total }) => total[name]),
      request,
      chartWidth,
    );
    const highest = highestUsage(samples.map(({ total }) => total))[name];
    const isHigh = name === 'memoryBytes' && request > 0 && last.total[name] > request * HIGH_MEMORY;
    const amount = `${format(report.state === 'running' ? last.total[name] : highest)}${request ? ` of ${format(request)}` : ''}${unit}`;
    const note = report.state === 'running' ? ` · highest seen ${format(highest)}${period}` : ' at the highest seen';
    return [
      span('·'.repeat(chartWidth - chart.length), DIM),
      span(chart, isHigh ? WARNING : ACCENT),
      span(`  ${amount}`),
      span(note, DIM),
    ];
  };
  return (
    <>
      <Field label="CPU">
        <Styled spans={row('cpuCores', ' cores')} />
      </Field>
      <Field label="Memory">
        <Styled spans={row('memoryBytes', '')} />
      </Field>
    </>
  );
}

/** A pod's latest amount, after its chart if `chartWidth` is not 0. Empty where the last sample lacks the pod. */
export function podUsageText(
  samples: readonly UsageSample[],
  report: JobReport,
  pod: string,
  name: keyof Usage,
  chartWidth: number,
): string {
  const values = samples.flatMap(({ pods }) => pods.find((each) => each.pod === pod)?.[name] ?? []);
  const latest = samples.at(-1)?.pods.find((each) => each.pod === pod);
  if (!latest || report.state !== 'running') return '';
  const chart =
    chartWidth > 0
      ? `${sparkline(values, report.requests[name], chartWidth).padStart(Math.min(chartWidth, samples.length))} `
      : '';
  return chart + FORMATS[name](latest[name]);
}
