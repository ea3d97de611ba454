import { asFloats, floats, newStream } from '../gltf/accessors';
import { checkImages } from '../gltf/check-data';
import { decodeDraco } from '../gltf/draco';
import { compact, type Geometry, readGeometry } from '../gltf/geometry';
import { MOST_UV_SETS, texCoordOf, texturesOf } from '../gltf/materials';
import { labelOf, type Material, type Model, modelError, type Node, type Primitive } from '../gltf/model';
import { type MeshLinks, readMeshLinks } from '../gltf/vrm';
import { cached, distinct, groupBy, max, varies } from '../util/collections';
import { type Draw, readScene, type Scene } from './draws';
import { ImageSurvey } from './image-survey';
import { materialKey } from './likeness';
import type { ResolvedMaterial } from './materials';

/** The facts that need decoding. Each is worked out once, however many plans are tried. */
export class Survey {
  /** What an avatar's expressions and first-person flags say of its meshes. */
  readonly links: MeshLinks;
  /** By content, so that plans with other options share the materials that those do not change. */
  readonly materials = new Map<string, ResolvedMaterial>();
  private readonly geometries = new Map<Primitive, Geometry>();
  private readonly weighted = new Map<Geometry, number[]>();
  private meshUsers?: Map<number | undefined, Node[]>;
  /** Position accessors that primitives with different indices share. */
  private readonly sharedPositions = new Set<number>();

  private constructor(
    readonly model: Model,
    readonly scene: Scene,
    readonly images: ImageSurvey,
  ) {
    this.links = readMeshLinks(model.json);
    const indicesOf = new Map<number, number | undefined>();
    for (const { primitive } of scene.draws) {
      const { attributes, indices } = primitive;
      if (!indicesOf.has(attributes.POSITION)) indicesOf.set(attributes.POSITION, indices);
      else if (indicesOf.get(attributes.POSITION) !== indices) this.sharedPositions.add(attributes.POSITION);
    }
  }

  /** `willPaint` is set where the plan is to be carried out. */
  static async of(model: Model, wantsAtlas: boolean, willPaint = false): Promise<Survey> {
    checkImages(model);
    const images = new ImageSurvey(model);
    if (willPaint && wantsAtlas && model.json.images.length)
      images.readAhead(
        distinct(
          model.json.meshes.flatMap(({ primitives }) => primitives),
          ({ material = -1 }) => material,
        ),
      );
    await decodeDraco(model);
    const survey = new Survey(model, readScene(model), images);
    survey.checkGeometry();
    const { draws } = survey.scene;
    if (model.json.images.length && draws.length > 1) {
      const used = distinct(draws, ({ primitive }) => primitive.material);
      const materials = used.flatMap((index) => model.json.materials[index ?? -1] ?? []);
      await survey.images.measureSuspects(materials, wantsAtlas && varies(used, (index) => materialKey(model, index)));
    }
    return survey;
  }

  /** The same facts, for the model with other materials. */
  withMaterials(materials: Material[]): Survey {
    const model = { ...this.model, json: { ...this.model.json, materials } };
    return Object.assign(Object.create(Survey.prototype) as Survey, this, { model });
  }

  /** What only passes through is checked too, so that no result is broken. */
  private checkGeometry(): void {
    for (const draw of this.scene.draws) {
      if (draw.vertices) this.geometry(draw);
      if (draw.vertices && draw.skin !== undefined) this.weightedJoints(draw);
    }
    this.model.json.meshes.forEach(({ primitives }, mesh) => {
      const unread = primitives.filter(
        (primitive) => 'POSITION' in primitive.attributes && !this.geometries.has(primitive),
      );
      for (const primitive of unread) readGeometry(this.model, primitive, mesh);
    });
  }

  geometry({ primitive, mesh }: Pick<Draw, 'primitive' | 'mesh'>): Geometry {
    return cached(this.geometries, primitive, () => {
      const whole = readGeometry(this.model, primitive, mesh);
      const hasUnused = whole.indices.length < whole.count || this.sharedPositions.has(primitive.attributes.POSITION);
      return withSampledUvs(hasUnused ? compact(whole) : whole, this.model.json.materials[primitive.material ?? -1]);
    });
  }

  /** Whether several nodes show a mesh. */
  isRepeated(mesh: number): boolean {
    this.meshUsers ??= groupBy(this.model.json.nodes, (node) => node.mesh);
    return this.meshUsers.get(mesh)!.length > 1;
  }

  /** The places in its skin's joint list that some vertex of a skinned draw follows. */
  weightedJoints(draw: Draw): number[] {
    const geometry = this.geometry(draw);
    const { length } = this.model.json.skins[draw.skin!].joints;
    const used = cached(this.weighted, geometry, () =>
      jointWeights(geometry, length).flatMap((weight, joint) => (weight > 0 ? [joint] : [])),
    );
    if (used.at(-1)! >= length) {
      const mesh = labelOf(this.model.json.meshes[draw.mesh], 'mesh', draw.mesh);
      throw modelError(
        this.model,
        `"${mesh}" uses the joint index ${used.at(-1)}, out of range for its ${length} joints.`,
      );
    }
    return used;
  }
}

/** A shader reads zeros from a UV set that a mesh lacks, so the whole mesh shows one point of the texture. */
function withSampledUvs(geometry: Geometry, material: Material | undefined): Geometry {
  const lastSet = Math.min(
    MOST_UV_SETS - 1,
    max(texturesOf(material), ({ info }) => texCoordOf(info)),
  );
  for (let set = 0; set <= lastSet; set++)
    geometry.attributes[`TEXCOORD_${set}`] ??= newStream(floats(2), geometry.count);
  return geometry;
}

/** The total weight on each place in a joint list of the given length. A vertex without weights follows its first joint. */
export function jointWeights({ attributes, count }: Geometry, length: number): number[] {
  const totals: number[] = [];
  const add = (joint: number, weight: number): void => {
    while (totals.length <= joint) totals.push(0);
    totals[joint] += weight;
  };
  const isWeighted = new Uint8Array(count);
  for (let set = 0; attributes[`JOINTS_${set}`] && attributes[`WEIGHTS_${set}`]; set++) {
    const joints = attributes[`JOINTS_${set}`];
    const weights = asFloats(attributes[`WEIGHTS_${set}`]);
    for (let i = 0; i < count; i++) {
      for (let c = 0; c < 4; c++) {
        const weight = weights.array[weights.offset + i * weights.stride + c];
        if (!(weight > 0)) continue;
        add(joints.array[joints.offset + i * joints.stride + c] & 0xffff, weight);
        isWeighted[i] = 1;
      }
    }
  }
  const { JOINTS_0: first } = attributes;
  for (let i = isWeighted.indexOf(0); first && i >= 0; i = isWeighted.indexOf(0, i + 1)) {
    const joint = first.array[first.offset + i * first.stride] & 0xffff;
    if (joint < length) add(joint, 1);
  }
  return totals;
}
