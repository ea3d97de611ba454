import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CombineOptions } from '../../src/combine/options';
import type { Choices, FromOptions, OptionsForm, OptionsPlan, ToOptions } from '../../src/extension/protocol';
import type { Curve } from '../../src/report/summary';
import { formatCount } from '../format';
import { post, useHost, useRemembered } from '../host';
import { DrawsHeadline, Loading, Notice, Select } from '../ui/controls';
import { Bones } from './bones';
import { hasChanges, rebase, type Edits } from './edits';
import { Field } from './field';
import { Plan } from './plan';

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

function groupsOf({ specs }: OptionsForm): typeof GROUPS {
  const others = (Object.keys(specs) as (keyof CombineOptions)[]).filter(
    (key) => !GROUPS.some(([, keys]) => keys.includes(key)),
  );
  return [...GROUPS, ['Output', others]];
}

export function Options(): JSX.Element {
  const [form, setForm] = useState<OptionsForm>();
  const [edits, setEdits] = useRemembered<Edits | undefined>('edits', undefined);
  const [plan, setPlan] = useState<OptionsPlan>();
  const [curves, setCurves] = useState<Curve[]>([]);
  const [formFault, setFormFault] = useState<string>();
  const [planning, setPlanning] = useState(true);

  useHost<ToOptions>((message) => {
    if (message.type === 'failed') return setFormFault(message.message);
    if (message.type === 'curves') return setCurves(message.curves);
    if (message.type === 'form') {
      setFormFault(undefined);
      setForm(message.form);
      return setEdits((earlier) => rebase(earlier, message.form.choices));
    }
    setPlanning(false);
    setPlan(message.plan);
  });
  useEffect(() => {
    if (!form || !edits) return;
    setPlanning(true);
    const ask = (): void => post<FromOptions>({ type: 'plan', choices: edits.choices });
    const timer = setTimeout(ask, plan ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [form, edits]);

  if (!form || !edits || formFault)
    return (
      <div class="overlay">
        {formFault ? <Notice kind="error">{formFault}</Notice> : <Loading label="Reading…" share={0} />}
      </div>
    );
  const { choices } = edits;
  const { outline, output, fields = {}, rigs = [] } = plan ?? {};
  const badTitles = Object.keys(fields).map((key) => `“${form.specs[key as keyof CombineOptions].title}”`);
  const fault = badTitles.length ? `Correct ${badTitles.join(' and ')}.` : plan?.fault;
  const setChoices = (next: Choices): void => setEdits({ ...edits, choices: next });
  const action = (type: Exclude<FromOptions['type'], 'ready'>, title: string, isPossible = true): JSX.Element => (
    <button
      type="button"
      class={type === 'combine' ? 'button' : 'button secondary'}
      disabled={!!fault || !isPossible}
      onClick={() => post<FromOptions>({ type, choices })}
    >
      {title}
    </button>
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
        <p class="muted">
          {form.recipe ? `The options start from ${form.recipe}.` : 'The options start from Settings.'}
        </p>
        {form.marks.length > 0 && <Notice kind="info">Kept separate in single files: {form.marks.join(', ')}.</Notice>}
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
                fault={fields[key]}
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
        {output && (
          <p class="muted" aria-label="Output">
            {output.exists ? 'Replaces' : 'Writes'} <span class="path">{output.path}</span>
          </p>
        )}
        <div class="actions">
          {action('combine', 'Combine')}
          {form.recipe && action('save', 'Save', hasChanges(edits))}
          {action('saveAs', 'Save as recipe…')}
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
