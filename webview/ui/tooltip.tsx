import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

export interface Tip {
  title: string;
  lines: string[];
}

type PlacedTip = Tip & { x: number; y: number };
const GAP = 14;
const EDGE = 4;

let setShown: (tip: PlacedTip | undefined) => void = () => {};

/** Shows a tip beside the pointer. Only the tooltip is drawn again, so it answers within a frame. */
export function showTip({ clientX, clientY }: MouseEvent, tip: Tip | undefined): void {
  setShown(tip && { ...tip, x: clientX, y: clientY });
}

export function hideTip(): void {
  setShown(undefined);
}

/** Shows a tip below an element that the keyboard has reached. It waits for the scroll that this may cause. */
export function showTipAt(element: () => Element | null, tip: Tip | undefined): void {
  requestAnimationFrame(() => {
    const box = element()?.getBoundingClientRect();
    setShown(box && tip && { ...tip, x: box.left, y: box.top + Math.min(box.height, 2 * GAP) / 2 });
  });
}

type TipHandlers = Record<'onPointerMove' | 'onPointerLeave' | 'onFocus', (event: Event) => void>;

/** Handlers that give an element a tip, for the pointer and for the keyboard. */
export function tipHandlers(tip: () => Tip | undefined): TipHandlers {
  return {
    onPointerMove: (event) => showTip(event as PointerEvent, tip()),
    onPointerLeave: hideTip,
    onFocus: ({ target }) => (target as Element).matches(':focus-visible') && showTipAt(() => target as Element, tip()),
  };
}

export function Tooltip(): JSX.Element | null {
  const [tip, setTip] = useState<PlacedTip>();
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    setShown = setTip;
    for (const type of ['pointerdown', 'wheel', 'keydown', 'blur'])
      addEventListener(type, hideTip, { capture: true, passive: true });
  }, []);
  useLayoutEffect(() => {
    if (!tip || !box.current) return;
    const { offsetWidth, offsetHeight, style } = box.current;
    const below = tip.y + GAP + offsetHeight < innerHeight;
    style.left = `${Math.max(EDGE, Math.min(tip.x + GAP, innerWidth - offsetWidth - EDGE))}px`;
    style.top = `${Math.max(EDGE, below ? tip.y + GAP : tip.y - GAP - offsetHeight)}px`;
  });
  if (!tip) return null;
  return (
    <div ref={box} class="tooltip" role="tooltip">
      <strong>{tip.title}</strong>
      {tip.lines.map((line) => (
        <p>{line}</p>
      ))}
    </div>
  );
}
