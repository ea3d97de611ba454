// A material as the panel lists it.
import { flagName } from '../../combine/options';
import { imagesOfTexture } from '../../gltf/images';
import { CLAMP, LINEAR, MIRROR, NEAREST, REPEAT, texCoordOf, type TextureInfo, texturesOf } from '../../gltf/materials';
import { type Gltf, isObject, type Material } from '../../gltf/model';
import { capitalize } from '../../report/phrases';
import { unique } from '../../util/collections';
import type { Fact, MaterialDetails } from '../protocol';

const WRAPS: Record<number, string> = { [REPEAT]: 'repeat', [CLAMP]: 'clamp', [MIRROR]: 'mirror' };
const FILTERS: Record<number, string> = {
  [NEAREST]: 'nearest',
  [LINEAR]: 'linear',
  9984: 'nearest, nearest mipmap',
  9985: 'linear, nearest mipmap',
  9986: 'nearest, linear mipmaps',
  9987: 'trilinear',
};
/** glTF's values for the factors that a file leaves out. */
const DEFAULT_FACTORS = { baseColorFactor: [1, 1, 1, 1], metallicFactor: 1, roughnessFactor: 1 };

/** "baseColorFactor" becomes "Base color". */
const titleOf = (key: string): string =>
  capitalize(flagName(key.replace(/(Factor|Texture)$/, '') || key).replaceAll('-', ' '));

function formatValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(formatValue).join(' ');
  return String(typeof value === 'number' ? Number(value.toPrecision(3)) : value);
}

/** The properties that are numbers, flags or words. Textures are listed apart. */
function listValues(holder: unknown): Fact[] {
  return Object.entries(isObject(holder) ? holder : {}).flatMap(([key, value]): Fact[] =>
    !key || value === undefined || isObject(value) ? [] : [[titleOf(key), formatValue(value)]],
  );
}

function describeSlot(json: Gltf, path: string, info: TextureInfo): MaterialDetails['slots'][number] {
  const { index, texCoord, extensions, ...strengths } = info;
  const { texCoord: movedSet, ...transform } = extensions?.KHR_texture_transform ?? {};
  const {
    wrapS = REPEAT,
    wrapT = REPEAT,
    magFilter,
    minFilter,
  } = json.samplers[json.textures[index].sampler ?? -1] ?? {};
  return {
    slot: titleOf(path.replace(/^.*\//, '') || 'texture'),
    image: imagesOfTexture(json, index).at(-1),
    facts: [
      ['UV set', String(texCoordOf(info))],
      ['Wrap', unique([WRAPS[wrapS], WRAPS[wrapT]]).join(', ')],
      ['Filter', unique([magFilter, minFilter].map((filter) => FILTERS[filter!] ?? 'auto')).join(' / ')],
      ...listValues(strengths),
      ...listValues(transform).map(([name, value]): Fact => [`UV ${name.toLowerCase()}`, value]),
    ],
  };
}

export function describeMaterial(json: Gltf, material: Material): MaterialDetails {
  const { alphaMode = 'OPAQUE', alphaCutoff = 0.5, doubleSided, emissiveFactor = [0, 0, 0] } = material;
  return {
    facts: [
      ...listValues({ ...DEFAULT_FACTORS, ...material.pbrMetallicRoughness, emissiveFactor }),
      ['Alpha', alphaMode === 'MASK' ? `mask at ${formatValue(alphaCutoff)}` : alphaMode.toLowerCase()],
      ['Sides', doubleSided ? 'both' : 'front'],
    ],
    slots: texturesOf(material).map(({ path, info }) => describeSlot(json, path, info)),
    extensions: Object.entries(material.extensions ?? {}).map(([name, own]) => ({ name, facts: listValues(own) })),
  };
}
