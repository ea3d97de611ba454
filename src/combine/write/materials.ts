import type { Atlas, Layer, Page } from '../../atlas/layout/types';
import { FORMAT_EXTENSIONS } from '../../gltf/images';
import { declareExtension, type Gltf, type Material } from '../../gltf/model';
import { CLEARCOAT_NORMAL } from '../../gltf/slots';
import { withoutTint } from '../../scene/likeness';
import type { ResolvedMaterial } from '../../scene/materials';
import { cached } from '../../util/collections';
import type { Batch } from '../plan/types';
import { atlasMaterial, type MaterialState, type PageTextures, samplerOf } from './atlas-material';

/** A page and the texture that shows it. The image gets its bytes once the page is encoded. */
export interface PageEntry {
  layer: Layer;
  page: Page;
  image: Gltf['images'][number];
}

export function pointTextureAt(
  json: Gltf,
  texture: Gltf['textures'][number],
  image: number,
  format: Page['format'],
): void {
  const extension = FORMAT_EXTENSIONS[format];
  if (!extension) return void (texture.source = image);
  texture.extensions = { ...texture.extensions, [extension]: { source: image } };
  declareExtension(json, extension, true);
}

type Needs = Omit<MaterialState, 'doubleSided'>;

function needsOf(materials: Batch['materials']): Needs {
  return {
    alphaMode: materials.find(({ alphaMode }) => alphaMode !== 'OPAQUE')?.alphaMode ?? 'OPAQUE',
    hasClearcoatNormals: materials.some(({ slots }) => slots.get(CLEARCOAT_NORMAL)?.texture),
    constants: Object.fromEntries(
      materials.flatMap(({ constants }) => Object.entries(constants)).sort(([a], [b]) => (a < b ? -1 : 1)),
    ),
  };
}

/** Adds the materials and textures of the batches, each once. */
export class MaterialStore {
  readonly pages: PageEntry[] = [];
  private readonly textures: PageTextures = new Map();
  private readonly samplers = new Map<string, number>();
  private readonly materials = new Map<Atlas | ResolvedMaterial, Map<string, number>>();
  /** The batches of a kit all have the same long list of materials. */
  private readonly needs = new Map<Batch['materials'], Needs>();
  private atlasMaterials = 0;

  constructor(
    private readonly json: Gltf,
    atlases: readonly Atlas[],
  ) {
    for (const atlas of atlases)
      for (const layer of atlas.layers) for (const page of layer.pages) this.addPage(atlas, layer, page);
  }

  private addPage(atlas: Atlas, layer: Layer, page: Page): void {
    const { json } = this;
    const sampler = samplerOf(atlas, layer, page);
    const texture = { sampler: cached(this.samplers, JSON.stringify(sampler), () => json.samplers.push(sampler) - 1) };
    const image = {};
    pointTextureAt(json, texture, json.images.push(image) - 1, page.format);
    this.textures.set(page, json.textures.push(texture) - 1);
    this.pages.push({ layer, page, image });
  }

  private once(owner: Atlas | ResolvedMaterial, key: string, make: () => Material): number {
    return cached(
      cached(this.materials, owner, () => new Map()),
      key,
      () => this.json.materials.push(make()) - 1,
    );
  }

  materialOf({ atlas, parts, materials, addsTints, addsBackFaces }: Batch): number | undefined {
    if (atlas) {
      const needs = cached(this.needs, materials, () => needsOf(materials));
      const state = { ...needs, doubleSided: parts[0].material.doubleSided && !addsBackFaces };
      return this.once(atlas, JSON.stringify(state), () => ({
        name: ++this.atlasMaterials > 1 ? `Atlas_${this.atlasMaterials}` : 'Atlas',
        ...atlasMaterial(this.json, atlas, state, this.textures),
      }));
    }
    const [{ material, draw }] = parts;
    if (!addsTints) return draw.primitive.material;
    return this.once(material, 'untinted', () => structuredClone(withoutTint(this.json.materials[material.index!])));
  }
}
