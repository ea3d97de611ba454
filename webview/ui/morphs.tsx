import type { JSX } from 'preact';
import type { Poser } from '../viewer/use-pose';
import { IconButton } from './controls';

/** Unnamed shapes are known by number, and Maya puts the deformer's name before each. */
function labelOf(name: string): string {
  return /^\d+$/.test(name) ? `Shape ${name}` : name.replace(/^\w+\.(?=\D)/, '');
}

/** Each blend shape's weight as it is drawn. One that the user sets holds, whatever a clip does, until it is reset. */
export function Morphs({ poser: { shownWeights, weights, setWeights } }: { poser: Poser }): JSX.Element {
  const reset = (name: string): void => setWeights(new Map([...weights].filter(([other]) => other !== name)));
  return (
    <div class="morphs" role="group" aria-label="Blend shape weights">
      {[...shownWeights].map(([name, weight]) => {
        const label = labelOf(name);
        const set = ({ currentTarget: { valueAsNumber } }: { currentTarget: HTMLInputElement }): void => {
          if (Number.isFinite(valueAsNumber)) setWeights(new Map(weights).set(name, valueAsNumber));
        };
        return (
          <div key={name}>
            <span title={name}>{label}</span>
            <input type="range" aria-label={label} min={0} max={1} step={0.01} value={weight} onInput={set} />
            <input
              type="number"
              aria-label={`Weight of ${label}`}
              step="any"
              value={Number(weight.toFixed(2))}
              onChange={set}
            />
            {weights.has(name) && <IconButton icon="discard" label={`Reset ${label}`} onClick={() => reset(name)} />}
          </div>
        );
      })}
      {weights.size > 1 && (
        <button type="button" class="link" onClick={() => setWeights(new Map())}>
          Reset all
        </button>
      )}
    </div>
  );
}
