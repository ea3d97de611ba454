import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { OptionSpec } from '../../src/combine/options';
import { Select } from '../ui/controls';

const LIST_EXAMPLES: Record<string, string> = {
  GLOB: 'Name, Prefix*',
  'GLOB=MODE': 'Leaves*=mask',
  NAME: 'EXT_name',
  FOLDER: '../library',
};

interface FieldProps {
  spec: OptionSpec;
  value: unknown;
  onChange: (value: unknown) => void;
}

/** Commas inside braces belong to a glob, as in "door_{left,right}". */
function splitList(text: string): string[] {
  return text
    .split(/,(?![^{]*})/)
    .map((item) => item.trim())
    .filter(Boolean);
}

interface ListProps {
  title: string;
  example: string;
  items: string[];
  onChange: (items: string[]) => void;
}

/** Shows the text as it was typed, until something else changes the list, as an offer does. */
function ListInput({ title, example, items, onChange }: ListProps): JSX.Element {
  const [typed, setTyped] = useState('');
  const isAsTyped = splitList(typed).join() === items.join();
  return (
    <input
      type="text"
      aria-label={title}
      spellcheck={false}
      placeholder={example}
      value={isAsTyped ? typed : items.join(', ')}
      onInput={({ currentTarget }) => {
        setTyped(currentTarget.value);
        onChange(splitList(currentTarget.value));
      }}
    />
  );
}

function control({ spec, value, onChange }: FieldProps): JSX.Element {
  const { title } = spec;
  switch (spec.type) {
    case 'boolean':
      return (
        <input
          type="checkbox"
          aria-label={title}
          checked={value as boolean}
          onChange={(event) => onChange(event.currentTarget.checked)}
        />
      );
    case 'choice':
      return (
        <Select
          label={title}
          value={value}
          choices={spec.choices.map((choice) => [choice, choice])}
          onChange={onChange}
        />
      );
    case 'integer':
      return (
        <input
          type="number"
          aria-label={title}
          min={spec.minimum}
          max={spec.maximum}
          placeholder={String(spec.default ?? 'auto')}
          defaultValue={String(value ?? '')}
          onInput={({ currentTarget }) => onChange(currentTarget.value ? currentTarget.valueAsNumber : spec.default)}
        />
      );
    case 'text':
    case 'budget':
      return (
        <input
          type="text"
          aria-label={title}
          spellcheck={false}
          placeholder={spec.default}
          value={value === spec.default ? '' : (value as string)}
          onInput={({ currentTarget }) => onChange(currentTarget.value.trim() ? currentTarget.value : spec.default)}
        />
      );
    case 'list':
      return (
        <ListInput title={title} example={LIST_EXAMPLES[spec.item]} items={value as string[]} onChange={onChange} />
      );
  }
}

export function Field(props: FieldProps): JSX.Element {
  return (
    <label class="field">
      <span>
        <strong>{props.spec.title}</strong>
        <span class="muted">{props.spec.description}</span>
      </span>
      {control(props)}
    </label>
  );
}
