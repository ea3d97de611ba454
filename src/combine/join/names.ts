// Bone names, through the decoration that tools add.
import { type Gltf, labelOf } from '../../gltf/model';
import { best, cached, groupSome } from '../../util/collections';

/** The words and numbers of a name, without its namespace: "mixamorig:LeftHand.001" has left, hand and 001. */
function wordsOf(name: string): string[] {
  const local = name.replace(/^.*[:|]/, '').replace(/^mixamorig\d*/i, '');
  const spaced = local.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase();
  return spaced.match(/\d+|[^\d\s._-]+/g) ?? [];
}

const isNumber = (word = ''): boolean => /^\d+$/.test(word);

/** "Armature|Hair.001" and "hair_001" have one plain name. Numbers stay apart: "Finger1_1" is not "Finger11". */
export const plainName = (name: string): string => joinWords(wordsOf(name));

function joinWords(words: string[]): string {
  return words.map((word) => (isNumber(word) ? `#${word}` : word)).join('');
}

/** A plain name without the numbers at its end. */
export const stemOf = (plain: string): string => plain.replace(/(#\d+)+$/, '');

/** A glove may have no bone without "Left", which is still no decoration. */
const SIDE = /^(l|r|left|right)$/;
/** A word is decoration where this share of a file's bones have it. The rest may be sockets that were added by hand. */
const DECORATED_SHARE = 2 / 3;

/** The word that most names have at one end, where there is one. All numbers count as one word at the end. */
function commonWord(names: string[][], end: 0 | -1): ((word: string) => boolean) | undefined {
  const kindOf = (word: string): string => (end && isNumber(word) ? '#' : word);
  const kinds = groupSome(names, (words) => (words.length > 1 ? kindOf(words.at(end)!) : undefined));
  const [kind, users] = best(kinds, ([, own]) => own.length) ?? [];
  const isCommon = users?.length >= DECORATED_SHARE * names.length && (users.length > 1 || kind === '#');
  return isCommon && !SIDE.test(kind) ? (word) => kindOf(word) === kind : undefined;
}

export type Spelling = (name: string) => string;

/** More words than this at one end are not decoration. */
const MOST_DECORATION = 3;

/** The ways to read one file's bone names: plainly, then without ever more of the prefix and suffix that they share. */
export function spellingsOf(names: string[]): Spelling[] {
  type Reader = (name: string) => string[];
  const peel = (read: Reader, end: 0 | -1): Reader[] => {
    const readers = [read];
    while (readers.length <= MOST_DECORATION) {
      const last = readers.at(-1)!;
      const isDecoration = commonWord(names.map(last), end);
      if (!isDecoration) break;
      readers.push((name) => {
        const words = last(name);
        return words.length > 1 && isDecoration(words.at(end)!) ? words.toSpliced(end, 1) : words;
      });
    }
    return readers;
  };
  const readers = peel(wordsOf, 0).flatMap((read) => peel(read, -1));
  return readers.map((read) => {
    const known = new Map<string, string>();
    return (name) => cached(known, name, () => joinWords(read(name)));
  });
}

/** The nodes of exactly that name or, failing any, of the same plain name. */
export function findByName({ nodes }: Gltf, among: number[], name: string): number[] {
  const exact = among.filter((node) => nodes[node].name === name);
  return exact.length ? exact : among.filter((node) => plainName(nodes[node].name ?? '') === plainName(name));
}

const NAMES_QUOTED = 8;

export function listSome(items: string[]): string {
  const more = items.length > NAMES_QUOTED ? ` and ${items.length - NAMES_QUOTED} more` : '';
  return items.slice(0, NAMES_QUOTED).join(', ') + more;
}

export function quoteNodes({ nodes }: Gltf, indices: number[]): string {
  return listSome(indices.map((node) => `"${labelOf(nodes[node], 'node', node)}"`));
}
