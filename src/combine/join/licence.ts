// Authors and terms. A joined avatar grants no more than its strictest input.
import { setValueAt } from '../../gltf/materials';
import { type Gltf, isAvatar, type JsonObject, type Model, objectsAt } from '../../gltf/model';
import { isLegacyAvatar } from '../../gltf/vrm';
import { min, unique } from '../../util/collections';
import type { Credit } from '../../util/credit';

/** Each permission's values, the strictest first. That is also what its absence means. */
const PERMISSIONS: Record<'VRM' | 'VRMC_vrm', Record<string, unknown[]>> = {
  VRM: {
    allowedUserName: ['OnlyAuthor', 'ExplicitlyLicensedPerson', 'Everyone'],
    violentUssageName: ['Disallow', 'Allow'],
    sexualUssageName: ['Disallow', 'Allow'],
    commercialUssageName: ['Disallow', 'Allow'],
  },
  VRMC_vrm: {
    avatarPermission: ['onlyAuthor', 'onlySeparatelyLicensedPerson', 'everyone'],
    commercialUsage: ['personalNonProfit', 'personalProfit', 'corporation'],
    creditNotation: ['required', 'unnecessary'],
    modification: ['prohibited', 'allowModification', 'allowModificationRedistribution'],
    allowRedistribution: [false, true],
    allowExcessivelyViolentUsage: [false, true],
    allowExcessivelySexualUsage: [false, true],
    allowPoliticalOrReligiousUsage: [false, true],
    allowAntisocialOrHateUsage: [false, true],
  },
};

/** Terms in words or behind a link. Every input's still apply. */
const TEXTS = ['otherPermissionUrl', 'otherLicenseUrl', 'copyrightInformation', 'thirdPartyLicenses'];

const versionOf = (json: Gltf): keyof typeof PERMISSIONS => (isLegacyAvatar(json) ? 'VRM' : 'VRMC_vrm');
const metaOf = (json: Gltf): JsonObject => objectsAt(json.extensions, `${versionOf(json)}/meta`)[0] ?? {};
const textsIn = (value: unknown): string[] =>
  [value].flat().filter((item): item is string => !!item && typeof item === 'string');
const authorsOf = ({ author, authors }: JsonObject): string[] => textsIn(authors ?? author);

export function creditOf({ name, json }: Model): Credit[] {
  const meta = metaOf(json);
  const keys = ['licenseName', 'licenseUrl', ...Object.keys(PERMISSIONS[versionOf(json)]), ...TEXTS];
  const stated = keys.flatMap((key) => (meta[key] === undefined || meta[key] === '' ? [] : `${key}: ${meta[key]}`));
  const terms = [...stated, ...textsIn(json.asset.copyright).map((line) => `copyright: ${line}`)];
  return isAvatar(json) || terms.length ? [{ file: name, authors: authorsOf(meta), terms }] : [];
}

const NO_REDISTRIBUTION = 'Redistribution_Prohibited';

/** The VRM 0.x licence that has the conditions of all. Where none has, the result may not be passed on. */
function strictestLicence(names: unknown[]): string {
  const conditional = unique(names.map(String)).filter((name) => name !== 'CC0');
  if (conditional.join() === 'Other') return 'Other';
  if (!conditional.length) return 'CC0';
  if (!conditional.every((name) => name.startsWith('CC_BY'))) return NO_REDISTRIBUTION;
  const [commerce, changes, sharing] = ['_NC', '_ND', '_SA'].map((term) =>
    conditional.some((name) => name.includes(term)) ? term : '',
  );
  const joined = `CC_BY${commerce}${changes || sharing}`;
  // "Share alike" allows no further condition.
  return conditional.some((name) => name.endsWith('_SA') && name !== joined) ? NO_REDISTRIBUTION : joined;
}

/** Narrows the first avatar's terms to what every one allows. Returns what the user should know of that. */
export function joinLicences([lead, ...others]: Model[]): string[] {
  const version = versionOf(lead.json);
  const metas = [lead, ...others].map(({ json }) => metaOf(json));
  const [own] = metas;
  const joined = { ...own };
  for (const [key, values] of Object.entries(PERMISSIONS[version]))
    if (key in own)
      joined[key] =
        values[
          Math.max(
            0,
            min(metas, (meta) => values.indexOf(meta[key])),
          )
        ];
  for (const key of TEXTS) joined[key] = unique(metas.flatMap((meta) => textsIn(meta[key]))).join(' ') || own[key];
  const authors = unique(metas.flatMap(authorsOf));
  if (version === 'VRM') {
    joined.author = authors.join(', ') || own.author;
    if ('licenseName' in own) joined.licenseName = strictestLicence(metas.map(({ licenseName }) => licenseName));
  } else joined.authors = authors;
  setValueAt(lead.json.extensions!, `${version}/meta`, joined);

  const narrowed = ['licenseName', ...Object.keys(PERMISSIONS[version])].filter((key) => joined[key] !== own[key]);
  const list = narrowed.map((key) => `${key} is now ${joined[key]}`).join(', ');
  return list ? [`The result has the strictest terms of its inputs: ${list}.`] : [];
}
