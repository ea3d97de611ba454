import type { Choices } from '../../src/extension/protocol';

/** The user's choices, with those that they started from. */
export interface Edits {
  start: Choices;
  choices: Choices;
}

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** A list takes the changes of both sides. Any other value is the user's, if the user changed it. */
function merge<T>(start: T, mine: T, theirs: T): T {
  if (isSame(mine, start)) return theirs;
  if (!Array.isArray(start)) return mine;
  const [kept, latest] = [mine, theirs] as unknown[][];
  const added = latest.filter((item) => !start.includes(item) && !kept.includes(item));
  return [...kept.filter((item) => latest.includes(item) || !start.includes(item)), ...added] as T;
}

/** Carries the user's changes over to a recipe that has changed meanwhile, as when a node is marked in the editor. */
export function rebase(edits: Edits | undefined, latest: Choices): Edits {
  if (!edits) return { start: latest, choices: latest };
  const { start, choices } = edits;
  const keys = Object.keys(latest.options) as (keyof Choices['options'])[];
  const options = keys.map((key) => [key, merge(start.options[key], choices.options[key], latest.options[key])]);
  const attachments = isSame(choices.attachments, start.attachments) ? latest.attachments : choices.attachments;
  return { start: latest, choices: { options: Object.fromEntries(options), attachments } };
}

export const hasChanges = ({ start, choices }: Edits): boolean => !isSame(start, choices);
