import type { JSX } from 'preact';
import type { FromEditor, Inspection } from '../../src/extension/protocol';
import { formatCount, plural } from '../format';
import { post } from '../host';
import { Icon, IconButton } from '../ui/controls';
import type { Session } from './session';

const MARKS_SHOWN = 30;
/** A longer list starts folded, unless some mark needs attention. */
const FEW_MARKS = 5;

export function KeptMark(): JSX.Element {
  return (
    <span class="kept" role="img" aria-label="Kept separate" title="Kept separate">
      <Icon name="lock" />
    </span>
  );
}

/** The model's recipe, and what it keeps separate. Marks that match nothing come first. */
export function Marks({
  inspection: { recipe, marks },
  session,
}: {
  inspection: Inspection;
  session: Session;
}): JSX.Element | null {
  if (!recipe) return null;
  const sorted = marks.toSorted((a, b) => Number(a.nodes.length > 0) - Number(b.nodes.length > 0));
  return (
    <section aria-label="Recipe">
      <h2>Recipe</h2>
      <button type="button" class="link" onClick={() => post<FromEditor>({ type: 'openRecipe' })}>
        {recipe}
      </button>
      <p class="muted">Combine and builds follow it, in place of Settings.</p>
      <details open={marks.length <= FEW_MARKS || !sorted[0].nodes.length} hidden={!marks.length}>
        <summary>{formatCount(marks.length)} kept separate</summary>
        <ul class="marks" aria-label="Kept separate">
          {sorted.slice(0, MARKS_SHOWN).map(({ pattern, nodes }) => {
            const shown = nodes.filter((node) => session.outline.rowOf(node) >= 0);
            return (
              <li key={pattern} class={nodes.length ? undefined : 'notice warning'}>
                <Icon name={nodes.length ? 'lock' : 'warning'} />
                <button type="button" onClick={() => session.selectNodes(shown)} onDblClick={session.frameSelection}>
                  {pattern.replace(/\\(.)/g, '$1')}{' '}
                  {nodes.length !== 1 && (
                    <span class="muted">{nodes.length ? plural(nodes.length, 'node') : 'matches no node'}</span>
                  )}
                </button>
                <IconButton
                  icon="close"
                  label={`Stop keeping ${pattern}`}
                  onClick={() => post<FromEditor>({ type: 'removeMark', pattern })}
                />
              </li>
            );
          })}
        </ul>
        {marks.length > MARKS_SHOWN && <p class="muted">And {formatCount(marks.length - MARKS_SHOWN)} more.</p>}
      </details>
    </section>
  );
}
