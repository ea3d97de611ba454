import { extensionOf, type Gltf, type Model, type Primitive, VARIANTS } from '../../gltf/model';
import { uniqueLabels } from './labels';

interface Variants {
  variants?: { name?: string }[];
  mappings?: { material: number; variants: number[] }[];
}

/** The model with a variant's materials on its primitives; with no such variant, as it is. */
export function withVariant(model: Model, name: string | undefined): Model {
  const { json } = model;
  const variant = variantNames(json).indexOf(name!);
  if (variant < 0) return model;
  const swap = (primitive: Primitive): Primitive => {
    const mapping = extensionOf<Variants>(primitive, VARIANTS)?.mappings?.find(({ variants }) =>
      variants.includes(variant),
    );
    return mapping ? { ...primitive, material: mapping.material } : primitive;
  };
  const meshes = json.meshes.map((mesh) => ({ ...mesh, primitives: mesh.primitives.map(swap) }));
  return { ...model, json: { ...json, meshes } };
}

export function variantNames(json: Gltf): string[] {
  return uniqueLabels(extensionOf<Variants>(json, VARIANTS)?.variants ?? [], 'Variant');
}
