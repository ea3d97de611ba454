import { cloneElement, type JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { OptionSpec } from '../../src/combine/options';
import { Notice, Select } from '../ui/controls';

const LIST_EXAMPLES: Record<string, string> = {
  GLOB: 'Name, Prefix*',
  'GLOB=MODE': 'Leaves*=mask',
  NAME: 'EXT_name',
  FOLDER: '../library',
};

interface FieldProps {
  spec: OptionSpec;
  value: unknown;
  /** What is wrong with the value. */
  fault?: string;
  onChange: (value: unknown) => void;
}

/** A comma inside braces belongs to a glob, as in "door_{left,right}", and one after a backslash to a name. */
const SEPARATOR = /(?<!\\),(?![^{]*})/g;

const joinList = (items: string[]): string => items.map((item) => item.replace(SEPARATOR, '\\,')).join(', ');

function splitList(text: string): string[] {
  return text
    .split(SEPARATOR)
    .map((item) => item.trim().replaceAll('\\,', ','))
    .filter(Boolean);
}

interface TypedProps {
  title: string;
  placeholder: string;
  value: unknown;
  /** The value as text. */
  text: string;
  parse: (text: string) => unknown;
  onChange: (value: unknown) => void;
}

/** Shows the text as it was typed, until something else changes the value, as an offer or the recipe does. */
function TypedInput({ title, value, text, parse, onChange, ...attributes }: TypedProps): JSX.Element {
  const [typed, setTyped] = useState('');
  const isAsTyped = JSON.stringify(parse(typed)) === JSON.stringify(value);
  return (
    <input
      {...attributes}
      type="text"
      aria-label={title}
      spellcheck={false}
      value={isAsTyped ? typed : text}
      onInput={({ currentTarget }) => {
        setTyped(currentTarget.value);
        onChange(parse(currentTarget.value));
      }}
    />
  );
}

function control({ spec, value, onChange }: FieldProps): JSX.Element {
  const { title } = spec;
  const typed = { title, value, onChange };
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
    case 'list':
      return (
        <TypedInput
          {...typed}
          placeholder={LIST_EXAMPLES[spec.item]}
          text={joinList(value as string[])}
          parse={splitList}
        />
      );
    default: {
      // Text that is no number stays text, so that it is refused.
      const read = (text: string): unknown => (spec.type === 'integer' && /^\d+$/.test(text) ? Number(text) : text);
      const parse = (text: string): unknown => (text.trim() ? read(text.trim()) : spec.default);
      return <TypedInput {...typed} placeholder={String(spec.default ?? 'auto')} text={String(value)} parse={parse} />;
    }
  }
}

export function Field(props: FieldProps): JSX.Element {
  return (
    <label class={props.fault ? 'field bad' : 'field'}>
      <span>
        <strong>{props.spec.title}</strong>
        <span class="muted">{props.spec.description}</span>
      </span>
      {cloneElement(control(props), { 'aria-invalid': !!props.fault })}
      {props.fault && <Notice kind="error">{props.fault}</Notice>}
    </label>
  );
}
