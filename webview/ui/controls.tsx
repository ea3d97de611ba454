import type { ComponentChildren, JSX } from 'preact';

export function Icon({ name }: { name: string }): JSX.Element {
  return <i class={`codicon codicon-${name}`} aria-hidden="true" />;
}

interface IconButtonProps {
  icon: string;
  label: string;
  /** Makes the button a toggle. */
  pressed?: boolean;
  /** It has nothing to do, but keeps the focus if it has it. */
  isIdle?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, pressed, isIdle, onClick }: IconButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class="icon-button"
      title={label}
      aria-label={label}
      aria-pressed={pressed}
      aria-disabled={isIdle}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

interface SelectProps<T> {
  label: string;
  value: T;
  choices: readonly (readonly [value: T, text: ComponentChildren])[];
  onChange: (value: T) => void;
}

export function Select<T>({ label, value, choices, onChange }: SelectProps<T>): JSX.Element {
  const chosen = Math.max(
    0,
    choices.findIndex(([candidate]) => candidate === value),
  );
  return (
    <select
      title={label}
      aria-label={label}
      value={chosen}
      onChange={({ currentTarget }) => {
        const [picked] = choices[currentTarget.selectedIndex];
        // It shows `value` and nothing else: the change may yet fail.
        currentTarget.selectedIndex = chosen;
        onChange(picked);
      }}
    >
      {choices.map(([, text], i) => (
        <option value={i}>{text}</option>
      ))}
    </select>
  );
}

export function Tabs<T>({ label, value, choices, onChange }: SelectProps<T>): JSX.Element {
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = (choices.findIndex(([candidate]) => candidate === value) + step + choices.length) % choices.length;
    onChange(choices[next][0]);
    ((event.currentTarget as HTMLElement).children[next] as HTMLElement).focus();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {choices.map(([candidate, text]) => (
        <button
          type="button"
          role="tab"
          aria-selected={candidate === value}
          tabIndex={candidate === value ? 0 : -1}
          onClick={() => onChange(candidate)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export function Notice({
  kind,
  children,
}: {
  kind: 'error' | 'warning' | 'info';
  children: ComponentChildren;
}): JSX.Element {
  return (
    <p class={`notice ${kind}`} role={kind === 'error' ? 'alert' : 'status'}>
      <Icon name={kind} />
      <span>{children}</span>
    </p>
  );
}

/** With no share, the bar runs without end. */
export function Loading({ label, share }: { label: string; share: number }): JSX.Element {
  return (
    <div
      class="loading"
      role="progressbar"
      aria-label={label}
      aria-valuenow={share ? Math.round(share * 100) : undefined}
    >
      {label}
      <div class={share ? 'bar' : 'bar endless'}>
        <div style={share ? { width: `${share * 100}%` } : undefined} />
      </div>
    </div>
  );
}

/** "71 → 9 draw calls". */
export function DrawsHeadline({ before, after }: { before: string; after?: string }): JSX.Element {
  return (
    <p class="headline" role="status">
      <strong>{before}</strong>
      {after && (
        <>
          {' '}
          <span aria-label="to">→</span> <strong class="after">{after}</strong>
        </>
      )}{' '}
      {before === '1' && !after ? 'draw call' : 'draw calls'}
    </p>
  );
}

/** Picks a material variant by name. */
export function VariantSelect({
  variants,
  value,
  onChange,
}: { variants: string[] } & Pick<SelectProps<string | undefined>, 'value' | 'onChange'>): JSX.Element | null {
  const choices = [[undefined, 'Default variant'] as const, ...variants.map((name) => [name, name] as const)];
  return variants.length ? <Select label="Variant" value={value} choices={choices} onChange={onChange} /> : null;
}
