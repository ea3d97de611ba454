import { groupBy } from '../../util/collections';
import type { ResolvedMaterial } from '../../scene/materials';
import type { MaterialSets } from './atlas-buckets';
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

function demandsOf(material: ResolvedMaterial, usage: TextureUsage): ResolvedMaterial['traits'] {
  const normals =
    material.derivesTangents &&
    [...material.slots].find(([slot, { texture }]) => slot.directional && texture)?.[1].texture;
  if (!normals) return material.traits;
  const { width, height } = usage.gridOf(
    material.textures.filter(({ mapping }) => mapping.key === normals.mapping.key),
  );
  return { ...material.traits, aspect: width / height };
}

interface Party {
  materials: ResolvedMaterial[];
  traits: ResolvedMaterial['traits'];
  materialSets: Set<number>;
}

/** Groups looks whose demands agree: first fit, the most demanding first, so that plain colours join whatever is there. */
export function groupByDemands(
  materials: ResolvedMaterial[],
  materialSets: MaterialSets,
  usage: TextureUsage,
): ResolvedMaterial[][] {
  const parties: Party[] = [];
  for (const material of materials.toSorted((a, b) => Object.keys(b.traits).length - Object.keys(a.traits).length)) {
    const traits = demandsOf(material, usage);
    const conflictWith = (party: Party): string | undefined =>
      Object.keys(traits).find((key) => (party.traits[key] ?? traits[key]) !== traits[key]);
    const willing = parties.filter((party) => !conflictWith(party));
    let party =
      willing.find((candidate) =>
        materialSets.of(material).some((materialSet) => candidate.materialSets.has(materialSet)),
      ) ?? willing[0];
    if (!party) parties.push((party = { materials: [], traits: {}, materialSets: new Set() }));
    const conflict = conflictWith(parties[0]);
    if (conflict)
      materialSets.explain(
        [material],
        'texture',
        DEMAND_FAULTS[conflict.split(' ')[0]] ?? `has other settings for ${conflict} than the others`,
      );
    party.materials.push(material);
    Object.assign(party.traits, traits);
    for (const materialSet of materialSets.of(material)) party.materialSets.add(materialSet);
  }
  return parties.map((party) => party.materials.sort((a, b) => a.id - b.id));
}

/** For looks that together need too many UV sets: groups of those that use theirs alike. Empty where all do. */
export function groupByUvSets(
  materials: ResolvedMaterial[],
  materialSets: MaterialSets,
  usage: TextureUsage,
): ResolvedMaterial[][] {
  const pattern = (material: ResolvedMaterial): string => {
    const keys = material.textures.map(({ mapping }) => mapping.key);
    if (new Set(keys).size < 2) return '';
    return JSON.stringify([
      keys.map((key) => keys.indexOf(key)),
      [...material.slots].map(([, { texture }]) => +!texture),
      spareSets(material, usage),
    ]);
  };
  const parts = [...groupBy(materials, pattern).values()];
  materialSets.explain(
    materials.filter(pattern),
    'texture',
    'maps its textures in ways that would need more UV sets than engines are sure to have',
  );
  return parts.length > 1 ? parts : [];
}
