import { clamp, groupBy, max, min, sum, unique } from '../../util/collections';
import {
  spareSetsOf,
  valueKey,
  withValue,
  type ResolvedMaterial,
  type Mapping,
  type SlotValue,
} from '../../scene/materials';
import { findUnusedCells } from './inlay';
import { fitsPage } from './pack';
import { BLOCK, cellsOf, longestSideOf, shapeOf } from './placement';
import { areaOf } from '../uv/regions';
import { SLOTS, type Slot } from '../../gltf/slots';
import { texturesIn, type Atlas, type Content, type Layer, type Page } from './types';
import { floorPowerOfTwo, type TileFit, type TextureUsage, type Use } from '../../combine/plan/atlas-usage';

/** Packing leaves about this much room between tiles. */
const PACKING_ALLOWANCE = 1.06;

export function mappingIn(material: ResolvedMaterial, slots: Slot[]): Mapping | undefined {
  return texturesIn(material.slots, slots)[0]?.mapping;
}

/** Masked looks share the lowest threshold; the alpha of the others is scaled so that their edges stay in place. */
function valuesOf(material: ResolvedMaterial, cutoff: number): Map<Slot, SlotValue> {
  if (material.alphaMode !== 'MASK' || material.cutoff === cutoff) return material.slots;
  const rescale = (value: SlotValue): SlotValue => withValue(value, value.value.with(3, cutoff / material.cutoff));
  return new Map([...material.slots].map(([slot, value]) => [slot, slot.coverage ? rescale(value) : value]));
}

function sharedValue(slot: Slot, all: SlotValue[]): SlotValue | undefined {
  const [first] = all;
  const isSame = ({ value, strength, texture }: SlotValue): boolean =>
    slot.channels.every((channel) => value[channel] === first.value[channel]) &&
    strength === first.strength &&
    texture?.image === first.texture?.image &&
    texture?.mapping.key === first.texture?.mapping.key;
  // A channel without a factor can only be constant at its neutral value.
  const hasFactor = (channel: number): boolean => slot.factors.some(({ channels }) => channels.includes(channel));
  const needsTexture =
    !first.texture &&
    slot.channels.some((channel) => !hasFactor(channel) && first.value[channel] !== slot.neutral[channel]);
  return all.every(isSame) && !needsTexture ? first : undefined;
}

/** Groups slots that each look samples with one mapping. Slots that are plain everywhere join the first group. */
function groupSlots(materials: ResolvedMaterial[], slots: Slot[]): Slot[][] {
  const textured = materials.filter((material) => mappingIn(material, slots));
  const groups: Slot[][] = [];
  const isTextured = (slot: Slot): boolean => textured.some((material) => material.slots.get(slot)?.texture);
  for (const slot of [...slots.filter(isTextured), ...slots.filter((other) => !isTextured(other))]) {
    const agrees = (group: Slot[]): boolean =>
      textured.every(
        (material) => new Set(texturesIn(material.slots, [...group, slot]).map(({ mapping }) => mapping.key)).size <= 1,
      );
    const group = groups.find(agrees);
    if (group) group.push(slot);
    else groups.push([slot]);
  }
  return groups;
}

/**
 * Some engines sample every slot of a material with its first UV set. So a shared texture is repacked too where
 * a repacked slot had the same UV set; only then does the result need no more of an engine than the source did.
 */
function dropEntangled(materials: ResolvedMaterial[], shared: Map<Slot, SlotValue>, slots: Slot[]): void {
  const varying = slots.filter((slot) => !shared.has(slot));
  const sampled = new Set(
    materials.flatMap((material) => texturesIn(material.slots, varying).map(({ mapping }) => mapping.texCoord)),
  );
  if (varying.some((slot) => !materials.some((material) => material.slots.get(slot)?.texture)))
    sampled.add(Math.min(0, ...sampled));
  for (const [slot, { texture }] of shared) if (texture && sampled.has(texture.mapping.texCoord)) shared.delete(slot);
}

export function spareSets(material: ResolvedMaterial, usage: TextureUsage): number[] {
  const withSecondSet = usage.drawsOf
    .get(material)!
    .filter(({ primitive }) => primitive.attributes.TEXCOORD_1 !== undefined);
  return unique(withSecondSet.flatMap((draw) => spareSetsOf(material, draw)));
}

/** A page has one sampler, so slots that would share it do so only if they are filtered alike. */
function slotsByPage(slots: Slot[], contents: Content[]): Slot[][] {
  const filtersOf = (own: Slot[]): boolean[] =>
    unique(contents.flatMap(({ values }) => texturesIn(values, own).map(({ nearest }) => nearest)));
  return [...groupBy(slots, ({ page }) => page).values()].flatMap((own) =>
    own.length > 1 && filtersOf(own).length > 1 ? own.map((slot) => [slot]) : [own],
  );
}

function designPage(slots: Slot[], contents: Content[], unit: number, plainOnly: boolean): Page {
  const sourced = contents.flatMap(({ source, values }) =>
    source ? [{ ...source, textures: texturesIn(values, slots) }] : [],
  );
  const textures = sourced.flatMap((content) => content.textures);
  const coarsest = min(sourced, ({ grid, regions, textures: own }) =>
    Math.min(
      grid.align,
      grid.gutter,
      2 * regions.clearance,
      ...own.flatMap(({ width, height }) => [grid.width / width, grid.height / height]),
    ),
  );
  const hasAlpha = slots.some(
    (slot) =>
      slot.channels.includes(3) &&
      contents.some(({ values, materials }) => {
        const value = values.get(slot);
        const counts = !slot.coverage || materials[0].alphaMode !== 'OPAQUE';
        return value && counts && (value.texture?.mayHaveAlpha || value.value[3] !== 1);
      }),
  );
  const lossy = textures.filter(({ lossless }) => !lossless);
  const usable = lossy
    .map(({ format }) => (plainOnly ? 'jpeg' : format))
    .filter((format) => !hasAlpha || format !== 'jpeg');
  const format = usable.find((candidate) => candidate !== 'jpeg') ?? usable[0] ?? 'png';
  return {
    slots,
    hasAlpha,
    format,
    prefersPng: lossy.length < textures.length,
    reduction: floorPowerOfTwo(clamp(coarsest, 1, sourced.length < contents.length ? unit / BLOCK : Math.min(unit, 8))),
  };
}

function usesOf({ cut }: Atlas, materials: ResolvedMaterial[], slots: Slot[]): Use[] {
  return materials.map((material) => ({ material, mapping: mappingIn(material, slots)!, cut: cut.has(material) }));
}

/** Where a layer is one well-used texture and some swatches, keeping that texture whole is smaller than repacking it. */
function inlay(atlas: Atlas, layer: Layer, usage: TextureUsage): Layer {
  const [[host, ...others], swatches] = [
    layer.contents.filter(({ source }) => source),
    layer.contents.filter(({ source }) => !source),
  ];
  if (!host || others.length || usage.options.padding !== null) return layer;
  const {
    grid,
    grid: { width, height },
  } = host.source!;
  const isShapeAllowed = !usage.options.powerOfTwo || areaOf(grid) === floorPowerOfTwo(areaOf(grid));
  const isSmaller = areaOf(grid) <= areaOf(layer) || !fitsPage(cellsOf(layer), shapeOf(layer, usage));
  if (!isShapeAllowed || !isSmaller || Math.max(width, height) > longestSideOf(layer, usage)) return layer;
  const uses = usesOf(atlas, host.materials, layer.slots);
  const surfaces = usage.surfacesOf(uses);
  const cells = findUnusedCells(surfaces, grid, layer.unit, swatches.length);
  if (!cells) return layer;
  host.places = [{ x: 0, y: 0, width, height }];
  host.source = {
    grid,
    regions: {
      rects: host.places,
      clearance: layer.unit,
      ofIsland: new Map(surfaces.map(({ islands }) => [islands, new Int32Array(islands.count)])),
    },
  };
  swatches.forEach((swatch, i) => (swatch.places = [cells[i]]));
  return { ...layer, width, height, inlaidWrap: uses[0].mapping.wrap };
}

function designLayer(atlas: Atlas, slots: Slot[], texCoord: number, usage: TextureUsage): Layer {
  const keyOf = (material: ResolvedMaterial): string => {
    const values = atlas.values.get(material)!;
    const readsAlpha =
      material.alphaMode !== 'OPAQUE' && slots.some((slot) => slot.coverage && values.get(slot)?.texture?.mayHaveAlpha);
    return [
      readsAlpha,
      mappingIn(material, slots)?.wrap,
      ...slots.map((slot) => values.has(slot) && valueKey(values.get(slot)!)),
    ].join(' ');
  };
  const contents = [...groupBy(atlas.materials, keyOf).values()].map((materials): Content => {
    const values = atlas.values.get(materials[0])!;
    const textures = texturesIn(values, slots);
    if (!textures.length) return { materials, values, places: [] };
    const grid = usage.gridOf(textures, atlas.tileFit);
    return {
      materials,
      values,
      source: { grid, regions: usage.regionsOf(usesOf(atlas, materials, slots), grid) },
      places: [],
    };
  });
  // Lossy codecs work in blocks of 16 texels, which a swatch must fill to keep its colour.
  const isLossy = contents.some(({ values }) => texturesIn(values, slots).some(({ lossless }) => !lossless));
  const unit = Math.max(
    isLossy ? 16 : 4,
    max(contents, ({ source }) => source?.grid.align ?? 0),
  );
  const pages = slotsByPage(slots, contents).map((own) =>
    designPage(own, contents, unit, usage.options.compression === 'none'),
  );
  // A renderer that derives tangents from UVs tilts normals differently once u and v are scaled unequally.
  const derived = contents.find(
    ({ materials, values }) =>
      materials.some((material) => material.derivesTangents) &&
      slots.some((slot) => slot.directional && values.get(slot)?.texture),
  );
  const contentOf = new Map(contents.flatMap((content) => content.materials.map((material) => [material, content])));
  const layer = {
    slots,
    texCoord,
    contents,
    contentOf,
    pages,
    unit,
    aspect: derived && derived.source!.grid.width / derived.source!.grid.height,
    width: 0,
    height: 0,
  };
  const side = Math.sqrt(sum(cellsOf(layer), areaOf) * PACKING_ALLOWANCE) * unit;
  return inlay(atlas, { ...layer, width: side, height: side }, usage);
}

/** Works out what an atlas of these looks would hold, with estimated sizes. Undefined where it would need too many UV sets. */
export function designAtlas(
  materials: ResolvedMaterial[],
  usage: TextureUsage,
  tileFit: TileFit = {},
): Atlas | undefined {
  // Filtering may round an opaque look's alpha to just under 1.
  const cutoff = min(materials, (material) => (material.alphaMode === 'MASK' ? Math.min(1, material.cutoff) : 0.99));
  const values = new Map(materials.map((material) => [material, valuesOf(material, cutoff)]));
  const slots = SLOTS.filter((slot) => materials.some((material) => material.slots.has(slot)));
  const shared = new Map<Slot, SlotValue>();
  for (const slot of slots) {
    const value = sharedValue(
      slot,
      materials.flatMap((material) => values.get(material)!.get(slot) ?? []),
    );
    // An opaque look ignores the alpha of a texture that a masked one reads.
    const alphaDiffers =
      slot.coverage &&
      value?.texture?.mayHaveAlpha &&
      new Set(materials.map((material) => material.alphaMode === 'OPAQUE')).size > 1;
    const needsUv = value?.texture && materials.some((material) => !material.slots.has(slot));
    if (value && !alphaDiffers && !needsUv) shared.set(slot, value);
  }
  dropEntangled(materials, shared, slots);
  const varying = slots.filter((slot) => !shared.has(slot));
  const groups = groupSlots(materials, varying);
  const taken = new Set([
    ...texturesIn(shared, slots).map(({ mapping }) => mapping.texCoord),
    ...materials.flatMap((material) => spareSets(material, usage)),
  ]);
  // glTF promises two UV sets; more only where the source already needed them.
  const lastSet = Math.max(
    1,
    max(
      materials.flatMap(({ textures }) => textures),
      ({ mapping }) => mapping.texCoord,
    ),
  );
  const sets = [0, 1, 2, 3].filter((set) => set <= lastSet && !taken.has(set));
  if (sets.length < groups.length) return undefined;
  const isCut = (material: ResolvedMaterial): boolean => {
    const own = texturesIn(material.slots, varying);
    const mapping = own.length ? usage.cutMapping(material) : undefined;
    return own.some((texture) => texture.mapping.key === mapping?.key);
  };
  const atlas: Atlas = {
    materials,
    values,
    shared,
    layers: [],
    cut: new Set(materials.filter(isCut)),
    cutoff,
    tileFit,
    isPacked: false,
  };
  atlas.layers = groups.map((group, i) => designLayer(atlas, group, sets[i], usage));
  return atlas;
}
