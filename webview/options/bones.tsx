import type { JSX } from 'preact';
import type { RigSummary } from '../../src/report/summary';
import { formatCount } from '../format';

/** For each file that joins the skeleton, which of its bones are matched, grafted or unmatched. */
export function Bones({ rigs }: { rigs: RigSummary[] }): JSX.Element {
  return (
    <>
      {rigs.length > 0 && <h2>Bones</h2>}
      {rigs.map(({ file, matched, grafted, unmatched }) => {
        const pairs = matched.map(({ bone, match }) => (bone === match ? bone : `${bone} → ${match}`));
        const lists = Object.entries({ matched: pairs, grafted, unmatched }).filter(([, names]) => names.length);
        return (
          <details class="bones" key={file} open={unmatched.length > 0}>
            <summary>
              <strong>{file}</strong>{' '}
              <span class="muted">
                {lists.map(([state, names]) => `${formatCount(names.length)} ${state}`).join(', ')}
              </span>
            </summary>
            {lists.reverse().map(([state, names]) => (
              <p class={state}>
                <strong>{state}</strong> {names.join(', ')}
              </p>
            ))}
          </details>
        );
      })}
    </>
  );
}
