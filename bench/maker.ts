import type { Material, Mesh } from '@gltf-transform/core';
import sharp from 'sharp';
import { Matrix4, TorusGeometry } from 'three';
import { Builder } from '../scripts/sample/builder';
import { type seeded, times } from '../test/unit/combine/support/fixture';

/** The parts that the benchmark's models are made of. */
export class Maker extends Builder {
  constructor(readonly random: ReturnType<typeof seeded>) {
    super();
  }

  colours(count: number): Material[] {
    return times(count, (i: number) =>
      this.paint(`Paint ${i}`, 'white', this.random.between(0.2, 1)).setBaseColorFactor([
        ...this.random.vector(3, 0, 1),
        1,
      ]),
    );
  }

  /** Soft stripes with grain, which compress about as badly as painted textures. */
  private async grain(
    size: number,
    middle: number[],
    swing: number,
  ): Promise<ReturnType<Builder['document']['createTexture']>> {
    const turns = Math.ceil(this.random.between(0, 4));
    const pixels = Uint8ClampedArray.from(
      { length: size * size * 3 },
      (_, at) =>
        middle[at % 3] +
        this.random.between(0, 5) +
        swing * Math.sin((2 * Math.PI * turns * ((at / 3 + at / 3 / size) % size)) / size + (at % 3)),
    );
    return this.document
      .createTexture()
      .setMimeType('image/png')
      .setImage(
        await sharp(pixels, { raw: { width: size, height: size, channels: 3 } })
          .png()
          .toBuffer(),
      );
  }

  async surfaces(count: number, sizes: number[]): Promise<Material[]> {
    const materials: Material[] = [];
    for (const material of this.colours(count)) {
      const size = this.random.pick(sizes);
      materials.push(
        material
          .setBaseColorFactor([1, 1, 1, 1])
          .setBaseColorTexture(await this.grain(size, this.random.vector(3, 80, 180), 45))
          .setMetallicRoughnessTexture(await this.grain(size, [200, 170, 50], 30)),
      );
    }
    return materials;
  }

  ring(segments: number, material: Material): Mesh {
    return this.mesh('Ring', new TorusGeometry(1, this.random.between(0.15, 0.45), segments, segments), material);
  }

  strew(meshes: Mesh[]): void {
    const reach = 3 * Math.sqrt(meshes.length);
    const root = this.group('Model', undefined);
    meshes.forEach((mesh, i) =>
      this.group(`Part ${i}`, root, { at: this.random.vector(3, 0, reach), turn: this.random.vector(3, 0, 6) }).setMesh(
        mesh,
      ),
    );
  }

  puppet(name: string, materials: Material[], at = this.random.vector(3, 0, 40)): void {
    const bones = [this.group(`${name} 0`, undefined, { at })];
    for (let i = 1; i < 20; i++) bones.push(this.group(`${name} ${i}`, bones[i - 1], { at: [0, 0.5, 0] }));
    this.spin(`${name} waves`, bones[4], 2, [
      [0, 0, 0],
      [0, 0, 0.5],
      [0, 0, 0],
    ]);
    for (let part = 0; part < 10; part++) {
      const mesh = this.ring(28, this.random.pick(materials));
      const [primitive] = mesh.listPrimitives();
      const vertices = primitive.getAttribute('POSITION')!.getCount();
      primitive.setAttribute(
        'JOINTS_0',
        this.accessor(
          'VEC4',
          Uint8Array.from({ length: 4 * vertices }, (_, at) => Number(at % 4 === 1)),
        ),
      );
      primitive.setAttribute(
        'WEIGHTS_0',
        this.accessor(
          'VEC4',
          Float32Array.from({ length: 4 * vertices }, (_, at) => [0.75, 0.25, 0, 0][at % 4]),
        ),
      );
      const binds = this.accessor(
        'MAT4',
        Float32Array.from([0, -0.5].flatMap((y) => new Matrix4().makeTranslation(0, y, 0).elements)),
      );
      const skin = this.document
        .createSkin()
        .addJoint(bones[2 * part])
        .addJoint(bones[2 * part + 1])
        .setInverseBindMatrices(binds);
      this.group(`${name} part ${part}`, undefined).setMesh(mesh).setSkin(skin);
    }
  }
}
