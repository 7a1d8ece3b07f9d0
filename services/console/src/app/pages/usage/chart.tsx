import './chart.css';
import { Stack, Text, Title } from '@mantine/core';
import type { CSSProperties, ReactNode } from 'react';

const DAY = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short', timeZone: 'UTC' });
export const dayName = (date: string): string => DAY.format(new Date(date));

export interface ChartProps {
  title: string;
  /** The figure for the whole period. */
  total: string;
  note: string;
  /** `behind` is a second, larger value, drawn paler. */
  days: { date: string; value: number | null; behind?: number | null }[];
  format(value: number): string;
  /** The top of the scale, where the values have a natural one. */
  top?: number;
  colour?: string;
  /** What one bar stands for. */
  by?: 'day' | 'week';
}

/** The least round number that holds every value and has a whole half. */
function roundTop(most: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return unit * ([2, 4, 6, 8].find((step) => step * unit >= most) ?? 10);
}

/** A bar for each day or week. The same figures are in the table below the charts. */
export function Chart({
  title,
  total,
  note,
  days,
  format,
  top: given,
  colour = 'var(--accent)',
  by = 'day',
}: ChartProps): ReactNode {
  const top = given ?? roundTop(Math.max(...days.map(({ value, behind }) => behind ?? value ?? 0)));
  const height = (value: number | null | undefined): CSSProperties => ({
    height: value ? `max(2px, ${(100 * value) / top}%)` : 0,
  });
  const dates = [days[0], days.at(-1)].map((day) => day && dayName(day.date));
  return (
    <Stack component="section" className="panel" p="md" gap="md">
      <div>
        <Title order={2} fz="sm" fw={500} c="dimmed">
          {title}
        </Title>
        <Text fz={24} fw={600} lh={1.4} className="figure">
          {total}
        </Text>
        <Text size="xs" c="dimmed">
          {note}
        </Text>
      </div>
      <div
        className="chart"
        role="img"
        aria-label={`${title} by ${by}, from ${dates.join(' to ')}`}
        style={{ '--bar': colour } as CSSProperties}
      >
        <div className="chart-scale">
          {[top, top / 2, 0].map((mark) => (
            <span key={mark}>{format(mark)}</span>
          ))}
        </div>
        <div className="chart-bars">
          {days.map(({ date, value, behind }) => (
            <div
              key={date}
              className="chart-day"
              title={`${dayName(date)}: ${[value, behind].flatMap((one) => (typeof one === 'number' ? format(one) : [])).join(', ') || 'none'}`}
            >
              <div className="chart-bar behind" style={height(behind)} />
              <div className="chart-bar" style={height(value)} />
            </div>
          ))}
        </div>
        <div className="chart-dates">
          <span>{dates[0]}</span>
          <span>{dates[1]}</span>
        </div>
      </div>
    </Stack>
  );
}
