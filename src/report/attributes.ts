import { ARRAY_TYPES, BYTE, elementBytes, FLOAT, SHORT, TYPE_SIZES } from '../gltf/accessors';
import { FEATURE_ID, featureIdsOf } from '../gltf/metadata';
import { type Accessor, extensionOf, type Gltf, VARIANTS } from '../gltf/model';
import type { Draw } from '../scene/draws';
import { Pool, sum } from '../util/collections';
import { type MaterialTraits, NO_MATERIAL } from './material-traits';
import type { AttributeLayout } from './report-types';

export const LIGHTMAP_UV = 'TEXCOORD_1';
const SKIN_ATTRIBUTE = /^(JOINTS|WEIGHTS)_\d+$/;

/** A layout, with what the rules derive from it. */
export interface VertexFormat {
  /** Its index in the report's layouts. */
  index: number;
  layout: AttributeLayout;
  used: string[];
  unused: string[];
  unusedBytes: number;
  lightmapped: boolean;
  bonesPerVertex: number;
}

function typeName({ componentType, normalized, type }: Accessor): string {
  const sign = componentType === BYTE || componentType === SHORT ? (normalized ? 's' : '') : 'u';
  const kind = componentType === FLOAT ? 'float' : `${sign}${normalized ? 'norm' : 'int'}`;
  return `${kind}${8 * ARRAY_TYPES[componentType].BYTES_PER_ELEMENT} x ${TYPE_SIZES[type]}`;
}

/** Gives each draw its vertex format. Draws with equal attributes and equal use of them share one. */
export class VertexFormats extends Pool<VertexFormat> {
  constructor(
    private readonly json: Gltf,
    private readonly materials: Map<number, MaterialTraits>,
    private readonly secondUvIsLightmap: boolean,
  ) {
    super();
  }

  of({ primitive, skin }: Draw): VertexFormat {
    const mappings = extensionOf<{ mappings?: { material: number }[] }>(primitive, VARIANTS)?.mappings ?? [];
    const shaders = [primitive, ...mappings].map(({ material = NO_MATERIAL }) => this.materials.get(material)!.reads);
    const featureIds = primitive.extensions
      ? featureIdsOf(primitive).map(({ attribute }) => FEATURE_ID + attribute)
      : [];
    const isRead = (name: string): boolean =>
      shaders.some((reads) => reads.has(name)) ||
      featureIds.includes(name) ||
      (skin !== undefined && SKIN_ATTRIBUTE.test(name));
    let key = '';
    for (const name in primitive.attributes) {
      const { componentType, normalized, type } = this.json.accessors[primitive.attributes[name]];
      key += `${name} ${componentType}${type}${normalized ? 'n' : ''}${isRead(name) ? '+' : '-'}`;
    }
    return this.items[this.indexOf(key, () => this.describe(primitive.attributes, isRead))];
  }

  private describe(accessors: Record<string, number>, isRead: (name: string) => boolean): VertexFormat {
    const lightmapped = this.secondUvIsLightmap && LIGHTMAP_UV in accessors && !isRead(LIGHTMAP_UV);
    const attributes = Object.entries(accessors).map(([name, index]) => {
      const accessor = this.json.accessors[index];
      return {
        name,
        type: typeName(accessor),
        bytes: elementBytes(accessor),
        used: isRead(name) || (lightmapped && name === LIGHTMAP_UV),
      };
    });
    const used = attributes.filter(({ used }) => used).map(({ name }) => name);
    const unused = attributes.filter(({ used }) => !used);
    return {
      index: this.items.length,
      layout: { attributes, bytesPerVertex: sum(attributes, ({ bytes }) => bytes) },
      used,
      unused: unused.map(({ name }) => name),
      unusedBytes: sum(unused, ({ bytes }) => bytes),
      lightmapped,
      bonesPerVertex: 4 * used.filter((name) => name.startsWith('JOINTS_')).length,
    };
  }
}
