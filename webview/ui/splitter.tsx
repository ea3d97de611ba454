import type { JSX } from 'preact';

const KEY_STEP = 16;
const MIN_SIZE = 120;

interface SplitterProps {
  label: string;
  /** The pane that it sizes lies to its right (x) or below it (y). */
  axis: 'x' | 'y';
  size: number;
  onResize: (size: number) => void;
}

export function Splitter({ label, axis, size, onResize }: SplitterProps): JSX.Element {
  const room = (): number => (axis === 'x' ? innerWidth : innerHeight);
  const resize = (to: number): void => onResize(Math.max(MIN_SIZE, Math.min(room() - MIN_SIZE, to)));
  return (
    <div
      class={`splitter ${axis}`}
      role="separator"
      aria-label={label}
      aria-orientation={axis === 'x' ? 'vertical' : 'horizontal'}
      aria-valuenow={size}
      tabIndex={0}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && resize(room() - event[axis])}
      onKeyDown={(event) =>
        resize(size + KEY_STEP * ({ ArrowLeft: 1, ArrowUp: 1, ArrowRight: -1, ArrowDown: -1 }[event.key] ?? 0))
      }
    />
  );
}
