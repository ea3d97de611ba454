import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CombineOptions } from '../../src/combine/options';
import type { Choices, FromOptions, PlanOutline, ToOptions } from '../../src/extension/protocol';
import type { Curve, RigSummary } from '../../src/report/summary';
import { formatCount, plural } from '../format';
import { post, useHost } from '../host';
import { DrawsHeadline, Loading, Notice, Select } from '../ui/controls';
import { Bones } from './bones';
import { Field } from './field';
import { Plan } from './plan';

type Form = Extract<ToOptions, { type: 'form' }>;

const TYPING_PAUSE_MS = 200;

/** An option that is not named here is listed in the last group. */
const GROUPS: [title: string, keys: (keyof CombineOptions)[]][] = [
  ['Engine', ['target']],
  ['What merges', ['merge', 'moving', 'attachments', 'repeats', 'keep', 'keepMaterial', 'only', 'maxVertices']],
  ['Levels', ['group', 'cells', 'partIds']],
  ['Budgets', ['textureBudget', 'geometryBudget']],
  ['Atlas', ['atlas', 'atlasSize', 'padding', 'powerOfTwo', 'shrink']],
  ['What may change', ['remove', 'scene', 'alpha', 'dropExtras', 'secondUv']],
];

function groupsOf({ specs }: Form): typeof GROUPS {
  const others = (Object.keys(specs) as (keyof CombineOptions)[]).filter(
    (key) => !GROUPS.some(([, keys]) => keys.includes(key)),
  );
  return [...GROUPS, ['Output', others]];
}

export function Options(): JSX.Element {
  const [form, setForm] = useState<Form>();
  const [choices, setChoices] = useState<Choices>();
  const [outline, setOutline] = useState<PlanOutline>();
  const [curves, setCurves] = useState<Curve[]>([]);
  const [rigs, setRigs] = useState<RigSummary[]>([]);
  const [fault, setFault] = useState<string>();
  const [planning, setPlanning] = useState(true);

  useHost<ToOptions>((message) => {
    if (message.type === 'form') {
      setForm(message);
      setChoices(message.choices);
      return;
    }
    if (message.type === 'curves') return setCurves(message.curves);
    if (message.type === 'bones') return setRigs(message.rigs);
    setPlanning(false);
    setFault(message.type === 'failed' ? message.message : undefined);
    setOutline(message.type === 'plan' ? message.outline : undefined);
  });
  useEffect(() => {
    if (!choices) return;
    setPlanning(true);
    const timer = setTimeout(() => post<FromOptions>({ type: 'plan', choices }), outline ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [choices]);

  if (!form || !choices)
    return (
      <div class="overlay">
        {fault ? <Notice kind="error">{fault}</Notice> : <Loading label="Reading…" share={0} />}
      </div>
    );
  const change = (options: Partial<CombineOptions>): void =>
    setChoices({ ...choices, options: { ...choices.options, ...options } });
  const attach = (file: string, bone: string | undefined): void => {
    const others = choices.attachments.filter((attachment) => attachment.file !== file);
    const own = choices.attachments.find((attachment) => attachment.file === file);
    setChoices({ ...choices, attachments: bone === undefined ? others : [...others, { ...own, file, bone }] });
  };
  return (
    <main class="options">
      <div class="form">
        <h1>Combine {form.names.length > 1 ? `${form.names.length} files into one model` : form.names[0]}</h1>
        {form.names.length > 1 && <p class="muted">{form.names.join(', ')}</p>}
        {form.keptNodes > 0 && (
          <Notice kind="info">
            {plural(form.keptNodes, 'node is', 'nodes are')} marked "Keep separate" in the editor.
          </Notice>
        )}
        <Bones rigs={rigs} />
        {form.rig.props.length > 0 && <h2>Props</h2>}
        {form.rig.props.map(({ file, name }) => (
          <label class="field">
            <span>
              <strong>{name}</strong>
              <span class="muted">The bone that it hangs on.</span>
            </span>
            <Select
              label={`Bone for ${name}`}
              value={choices.attachments.find((attachment) => attachment.file === file)?.bone}
              choices={[[undefined, 'None: part of the scene'], ...form.rig.bones.map((bone) => [bone, bone] as const)]}
              onChange={(bone) => attach(file, bone)}
            />
          </label>
        ))}
        {groupsOf(form).map(([title, keys]) => (
          <>
            <h2>{title}</h2>
            {keys.map((key) => (
              <Field
                key={key}
                spec={form.specs[key]}
                value={choices.options[key]}
                onChange={(value) => change({ [key]: value })}
              />
            ))}
          </>
        ))}
      </div>
      <aside class="plan" aria-label="Plan" aria-busy={planning}>
        {outline && <DrawsHeadline before={formatCount(outline.drawsBefore)} after={formatCount(outline.drawsAfter)} />}
        {!outline &&
          (fault ? (
            <Notice kind="error">{fault}</Notice>
          ) : (
            <p class="headline muted">
              <strong>…</strong> planning
            </p>
          ))}
        <div class="actions">
          <button
            type="button"
            class="button"
            disabled={!!fault}
            onClick={() => post<FromOptions>({ type: 'combine', choices })}
          >
            Combine
          </button>
          <button
            type="button"
            class="button secondary"
            disabled={!!fault}
            onClick={() => post<FromOptions>({ type: 'saveRecipe', choices })}
          >
            Save as recipe…
          </button>
        </div>
        {outline && (
          <div class="details">
            <Plan outline={outline} curves={curves} onOffer={change} />
          </div>
        )}
      </aside>
    </main>
  );
}
