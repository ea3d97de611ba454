import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Poser } from '../viewer/use-pose';
import { IconButton } from './controls';

/** Unnamed shapes are known by number, and Maya puts the deformer's name before each. */
function labelOf(name: string): string {
  return /^\d+$/.test(name) ? `Shape ${name}` : name.replace(/^\w+\.(?=\D)/, '');
}

/** Each blend shape's weight as it is drawn. One that the user sets holds, whatever a clip does, until it is reset. */
export function Morphs({ poser: { shownWeights, weights, setWeights } }: { poser: Poser }): JSX.Element {
  // A playing clip must not write over a number that is being typed.
  const [typing, setTyping] = useState<{ name: string; text: string }>();
  const reset = (name: string): void => setWeights(new Map([...weights].filter(([other]) => other !== name)));
  return (
    <div class="morphs" role="group" aria-label="Blend shape weights">
      {[...shownWeights].map(([name, weight]) => {
        const label = labelOf(name);
        const set = ({ currentTarget: { valueAsNumber } }: { currentTarget: HTMLInputElement }): void => {
          if (Number.isFinite(valueAsNumber)) setWeights(new Map(weights).set(name, valueAsNumber));
        };
        const type = ({ currentTarget }: { currentTarget: HTMLInputElement }): void =>
          setTyping({ name, text: currentTarget.value });
        return (
          <div key={name}>
            <span title={name}>{label}</span>
            <input type="range" aria-label={label} min={0} max={1} step={0.01} value={weight} onInput={set} />
            <input
              type="number"
              aria-label={`Weight of ${label}`}
              step="any"
              value={typing?.name === name ? typing.text : Number(weight.toFixed(2))}
              onFocus={type}
              onInput={type}
              onBlur={() => setTyping(undefined)}
              onChange={set}
            />
            <IconButton
              icon="discard"
              label={`Reset ${label}`}
              isIdle={!weights.has(name)}
              onClick={() => reset(name)}
            />
          </div>
        );
      })}
      <button type="button" class="link" aria-disabled={!weights.size} onClick={() => setWeights(new Map())}>
        Reset all
      </button>
    </div>
  );
}
