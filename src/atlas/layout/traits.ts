import { EMISSIVE, NORMAL } from '../../gltf/slots';
import type { ResolvedMaterial } from '../../scene/materials';
import { cached, max } from '../../util/collections';
import type { TileSource } from '../uv/tile-source';
import type { AtlasObstacle } from './obstacles';

/** Eight bits of sRGB hold glows up to this strength beside dim ones; each further eightfold needs its own page. */
const ORDINARY_GLOW = 32;

/** By what it is called in a sentence. */
export type Traits = Map<string, unknown>;

/** What an atlas has only one of. Materials can share one if they agree on each trait that both have. */
export function traitsOf(material: ResolvedMaterial): Traits {
  const { slots, textures, tangents, alphaMode, cutoff, constants } = material;
  const traits: Traits = new Map();
  for (const [slot, { texture }] of textures.length ? slots : []) {
    if (!texture) continue;
    traits.set(`the filter of their ${slot.name} textures`, `${texture.nearest} ${texture.hasMipmaps}`);
    traits.set(`whether their ${slot.page} textures are KTX2`, texture.format === 'ktx2');
  }
  for (const extension in constants)
    traits.set(`their settings for ${extension}`, JSON.stringify(constants[extension]));

  if (tangents) traits.set('whether their meshes have tangents for their normal maps', tangents);
  if (tangents === 'derived') {
    const { mapping } = slots.get(NORMAL)!.texture!;
    const together = textures.filter((texture) => texture.mapping.key === mapping.key);
    const aspect = max(together, ({ width }) => width) / max(together, ({ height }) => height);
    traits.set('the proportions of their normal maps, which have no tangents', aspect);
  }

  // Alpha is rescaled to the lowest cut-off, and more than fourfold would cost too much precision.
  if (alphaMode === 'MASK')
    traits.set('their alpha cut-offs, by too much for 8 bits', Math.ceil(Math.log2(Math.min(1, cutoff)) / 2));
  const glow = Math.max(...slots.get(EMISSIVE)!.value.slice(0, 3));
  if (glow > 0)
    traits.set('their glow, by too much for 8 bits', glow <= ORDINARY_GLOW ? 0 : Math.ceil(Math.log2(glow) / 3));
  return traits;
}

export function findConflict(sources: readonly TileSource[], known: typeof traitsOf): AtlasObstacle | undefined {
  const firsts = new Map<string, ResolvedMaterial>();
  for (const { material } of sources) {
    for (const [trait, value] of known(material)) {
      const first = cached(firsts, trait, () => material);
      if (known(first).get(trait) === value) continue;
      return { code: 'texture', cause: `"${first.name}" and "${material.name}" differ in ${trait}` };
    }
  }
  return undefined;
}
