import { asFloats } from '../gltf/accessors';
import { checkImages } from '../gltf/check-data';
import { decodeDraco } from '../gltf/draco';
import { compact, readGeometry, type Geometry } from '../gltf/geometry';
import { imageBytes, imageHeader } from '../gltf/images';
import { texturesOf } from '../gltf/materials';
import { labelOf, modelError, type Model, type Primitive } from '../gltf/model';
import { decodeImage, type Pixels } from '../image/codecs';
import { cached } from '../util/collections';
import { readScene, type Draw, type Scene } from './draws';
import { materialKey } from './likeness';
import { sourceImage, type SolidColours } from './slot-values';

/** An image of one colour compresses to less than this; larger ones are not worth decoding to find out. */
const SOLID_BYTES_PER_TEXEL = { png: 0.025, jpeg: 0.03, webp: 0.003, avif: 0.003, ktx2: 0 };

function solidColour({ data, channels }: Pixels, tolerance: number): number[] | undefined {
  const totals = [0, 0, 0, channels === 4 ? 0 : (255 * data.length) / 3];
  for (let at = 0; at < data.length; at += channels) {
    for (let c = 0; c < channels; c++) {
      if (Math.abs(data[at + c] - data[c]) > tolerance) return undefined;
      totals[c] += data[at + c];
    }
  }
  return totals.map((total) => (total * channels) / data.length / 255);
}

/** The facts that need decoding. Each is worked out once, however many plans are tried. */
export class Survey {
  readonly solids: SolidColours = new Map();
  private readonly geometries = new Map<Primitive, Geometry>();
  private readonly pixels = new Map<number, Promise<Pixels>>();
  private readonly weighted = new Map<Geometry, number[]>();
  /** Position accessors that primitives with different indices share. */
  private readonly sharedPositions = new Set<number>();

  private constructor(
    readonly model: Model,
    readonly scene: Scene,
  ) {
    const indicesOf = new Map<number, number | undefined>();
    for (const {
      primitive: { attributes, indices },
    } of scene.draws) {
      if (!indicesOf.has(attributes.POSITION)) indicesOf.set(attributes.POSITION, indices);
      else if (indicesOf.get(attributes.POSITION) !== indices) this.sharedPositions.add(attributes.POSITION);
    }
  }

  static async of(model: Model, wantsAtlas: boolean): Promise<Survey> {
    checkImages(model);
    await decodeDraco(model);
    const survey = new Survey(model, readScene(model));
    survey.checkGeometry();
    if (wantsAtlas) await survey.findSolids();
    return survey;
  }

  /** What only passes through is checked too, so that no result is broken. */
  private checkGeometry(): void {
    for (const draw of this.scene.draws) {
      if (draw.vertices) this.geometry(draw);
      if (draw.vertices && draw.skin !== undefined) this.weightedJoints(draw);
    }
    this.model.json.meshes.forEach(({ primitives }, mesh) => {
      for (const primitive of primitives)
        if (primitive.attributes.POSITION !== undefined && !this.geometries.has(primitive))
          readGeometry(this.model, primitive, mesh);
    });
  }

  private async findSolids(): Promise<void> {
    const { model } = this;
    if (!model.json.images.length) return;
    const materials = [...new Set(this.scene.draws.map(({ primitive }) => primitive.material))];
    if (new Set(materials.map((index) => index === undefined || materialKey(model, index))).size < 2) return;
    const images = new Set(
      materials.flatMap((index) =>
        texturesOf(model.json.materials[index ?? -1]).flatMap(({ info }) => sourceImage(model, info) ?? []),
      ),
    );
    const inspect = async (image: number): Promise<void> => {
      const header = imageHeader(model, image);
      if (
        !header ||
        imageBytes(model, image).length > 4096 + header.width * header.height * SOLID_BYTES_PER_TEXEL[header.format]
      )
        return;
      const colour = solidColour(await this.decode(image), header.lossless ? 0 : 2);
      if (colour) this.solids.set(image, colour);
      if (colour || header.width * header.height > 2048 * 2048) this.release(image);
    };
    await Promise.all([...images].map(inspect));
  }

  decode(image: number): Promise<Pixels> {
    return cached(this.pixels, image, () => decodeImage(this.model, image));
  }

  release(image: number): void {
    this.pixels.delete(image);
  }

  geometry({ primitive, mesh }: Pick<Draw, 'primitive' | 'mesh'>): Geometry {
    let geometry = this.geometries.get(primitive);
    if (!geometry) {
      geometry = readGeometry(this.model, primitive, mesh);
      if (geometry.indices.length < geometry.count || this.sharedPositions.has(primitive.attributes.POSITION))
        geometry = compact(geometry);
      this.geometries.set(primitive, geometry);
    }
    return geometry;
  }

  /** The places in its skin's joint list that some vertex of a skinned draw is weighted to. */
  weightedJoints(draw: Draw): number[] {
    const geometry = this.geometry(draw);
    const used = cached(this.weighted, geometry, () =>
      jointWeights(geometry).flatMap((weight, joint) => (weight > 0 ? [joint] : [])),
    );
    const { length } = this.model.json.skins[draw.skin!].joints;
    if (used.at(-1)! >= length) {
      throw modelError(
        this.model,
        `"${labelOf(this.model.json.meshes[draw.mesh], 'mesh', draw.mesh)}" uses the joint index ${used.at(-1)}, out of range for its ${length} joints.`,
      );
    }
    return used;
  }
}

/** The total weight on each place in the joint list. */
export function jointWeights({ attributes, count }: Geometry): number[] {
  const totals: number[] = [];
  for (let set = 0; attributes[`JOINTS_${set}`] && attributes[`WEIGHTS_${set}`]; set++) {
    const joints = attributes[`JOINTS_${set}`];
    const weights = asFloats(attributes[`WEIGHTS_${set}`]);
    for (let i = 0; i < count; i++) {
      for (let c = 0; c < 4; c++) {
        const weight = weights.array[weights.offset + i * weights.stride + c];
        if (!(weight > 0)) continue;
        const joint = joints.array[joints.offset + i * joints.stride + c] & 0xffff;
        while (totals.length <= joint) totals.push(0);
        totals[joint] += weight;
      }
    }
  }
  return totals;
}
