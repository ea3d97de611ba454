import { groupBy } from '../../util/collections';
import type { Look } from '../../scene/materials';
import type { Buckets } from './atlas-buckets';
import { spareSets } from '../../atlas/layout/design';
import type { TextureUsage } from './atlas-usage';

const DEMAND_FAULTS: Record<string, string> = {
  filter: 'is filtered differently from the others',
  format: 'has KTX2 textures where the others have not, or the reverse',
  tangents: 'has a normal map with tangents where the others have none, or the reverse',
  cutoff: 'has an alpha cut-off too far from the others',
  glow: 'glows too much more or less than the others',
  aspect: 'has a normal map of another shape than the others, and no tangents',
};

function demandsOf(look: Look, usage: TextureUsage): Look['demands'] {
  const normals =
    look.derivesTangents && [...look.slots].find(([slot, { texture }]) => slot.directional && texture)?.[1].texture;
  if (!normals) return look.demands;
  const { width, height } = usage.gridOf(look.textures.filter(({ mapping }) => mapping.key === normals.mapping.key));
  return { ...look.demands, aspect: width / height };
}

interface Party {
  looks: Look[];
  demands: Look['demands'];
  buckets: Set<number>;
}

/** Groups looks whose demands agree: first fit, the most demanding first, so that plain colours join whatever is there. */
export function groupByDemands(looks: Look[], buckets: Buckets, usage: TextureUsage): Look[][] {
  const parties: Party[] = [];
  for (const look of looks.toSorted((a, b) => Object.keys(b.demands).length - Object.keys(a.demands).length)) {
    const demands = demandsOf(look, usage);
    const conflictWith = (party: Party): string | undefined =>
      Object.keys(demands).find((key) => (party.demands[key] ?? demands[key]) !== demands[key]);
    const willing = parties.filter((party) => !conflictWith(party));
    let party =
      willing.find((candidate) => buckets.of(look).some((bucket) => candidate.buckets.has(bucket))) ?? willing[0];
    if (!party) parties.push((party = { looks: [], demands: {}, buckets: new Set() }));
    const conflict = conflictWith(parties[0]);
    if (conflict)
      buckets.explain(
        [look],
        'texture',
        DEMAND_FAULTS[conflict.split(' ')[0]] ?? `has other settings for ${conflict} than the others`,
      );
    party.looks.push(look);
    Object.assign(party.demands, demands);
    for (const bucket of buckets.of(look)) party.buckets.add(bucket);
  }
  return parties.map((party) => party.looks.sort((a, b) => a.id - b.id));
}

/** For looks that together need too many UV sets: groups of those that use theirs alike. Empty where all do. */
export function groupByUvSets(looks: Look[], buckets: Buckets, usage: TextureUsage): Look[][] {
  const pattern = (look: Look): string => {
    const keys = look.textures.map(({ mapping }) => mapping.key);
    if (new Set(keys).size < 2) return '';
    return JSON.stringify([
      keys.map((key) => keys.indexOf(key)),
      [...look.slots].map(([, { texture }]) => +!texture),
      spareSets(look, usage),
    ]);
  };
  const parts = [...groupBy(looks, pattern).values()];
  buckets.explain(
    looks.filter(pattern),
    'texture',
    'maps its textures in ways that would need more UV sets than engines are sure to have',
  );
  return parts.length > 1 ? parts : [];
}
