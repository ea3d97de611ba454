// Messages are written for the command line. The editor has fields, not flags.
import { type CombineOptions, expectation, flagName, OPTIONS } from '../../combine/options';
import type { OptionError } from '../../util/errors';
import type { FieldFaults, PlanOutline } from '../protocol';

const TITLES = new Map(Object.entries(OPTIONS).map(([key, { title }]) => [`--${flagName(key)}`, title]));

/** Quoted text is a name from the model, and stays as it is. */
export function inPageWords(message: string): string {
  return message.replace(/"[^"]*"|(--[a-z][a-z-]*)( (?="))?/g, (text, flag?: string, beforeName?: string) => {
    const title = TITLES.get(flag!);
    return title ? (beforeName ? `${title}: ` : `“${title}”`) : text;
  });
}

export function outlineInPageWords(outline: PlanOutline): PlanOutline {
  return {
    ...outline,
    notes: outline.notes.map(inPageWords),
    apart: outline.apart.map((group) => ({ ...group, message: inPageWords(group.message) })),
  };
}

export function findBadFields(options: Partial<CombineOptions>): FieldFaults {
  const faults = Object.entries(options).flatMap(([key, value]) => {
    const expected = expectation(OPTIONS[key as keyof CombineOptions], value);
    return expected ? [[key, `It must be ${expected}.`]] : [];
  });
  return Object.fromEntries(faults);
}

/** Below its field, a message need not begin by naming the file and the option. */
export function fieldFaultOf({ option, message }: OptionError): FieldFaults {
  return { [option]: inPageWords(message.split(`: --${flagName(option)} `).at(-1)!) };
}
