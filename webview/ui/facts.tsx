import type { ComponentChildren, JSX } from 'preact';
import { formatCount } from '../format';

/** One without a value is left out. */
export type Fact = [label: string, value: ComponentChildren];

export function Facts({ facts }: { facts: Fact[] }): JSX.Element {
  return (
    <dl>
      {facts.map(
        ([label, value]) =>
          value !== undefined && (
            <div>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export const optional = (value: number | undefined, format = formatCount): string | undefined =>
  value === undefined ? undefined : format(value);
