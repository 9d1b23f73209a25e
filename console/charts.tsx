import type { JSX } from 'preact';

const HEIGHT = 60;

export function Bars({ rows }: { rows: { label: string; value: number }[] }): JSX.Element {
  const most = Math.max(...rows.map(({ value }) => value));
  return (
    <dl class="bars">
      {rows.map(({ label, value }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            <span style={{ width: `${(value / most) * 85}%` }} />
            {value.toLocaleString('en')}
          </dd>
        </div>
      ))}
    </dl>
  );
}

interface ColumnsProps {
  title: string;
  figure: string;
  tone: string;
  /** Says a value with its unit. */
  format(value: number): string;
  /** One for each stretch of time, the oldest first. */
  columns: { label: string; value: number }[];
  /** What stands under the two ends. */
  from: string;
  to: string;
}

export function Columns({ title, figure, tone, format, columns, from, to }: ColumnsProps): JSX.Element {
  const most = Math.max(...columns.map(({ value }) => value), 0);
  return (
    <figure class={`card chart ${tone}`}>
      <figcaption>
        <span>{title}</span>
        <small>peak {format(most)}</small>
        <strong>{figure}</strong>
      </figcaption>
      <svg
        viewBox={`0 0 ${columns.length * 10} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${title} from ${from} to ${to}, at most ${format(most)}`}
      >
        {columns.map(({ label, value }, at) => {
          const height = value > 0 ? Math.max(2, (value / most) * HEIGHT) : 0;
          return (
            <rect key={at} x={at * 10 + 1} y={HEIGHT - height} width={8} height={height}>
              <title>{`${label}: ${format(value)}`}</title>
            </rect>
          );
        })}
      </svg>
      <div class="axis">
        <span>{from}</span>
        <span>{to}</span>
      </div>
    </figure>
  );
}
