import {
  Document,
  NodeIO,
  type Accessor,
  type Material,
  type Mesh,
  type Node,
  type TypedArray,
} from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import sharp from 'sharp';
import { Color, Euler, Quaternion, type BufferGeometry } from 'three';

export type Triple = [number, number, number];
/** Gives a texel's colour from its place, both from 0 to 1. */
export type Pattern = (u: number, v: number) => Color;

export interface Placement {
  at?: Triple;
  /** Euler angles, in radians. */
  turn?: Triple;
  scale?: Triple;
}

export const rotationOf = (turn: Triple): [number, number, number, number] =>
  new Quaternion().setFromEuler(new Euler(...turn)).toArray();

/** Makes glTF models from three.js shapes, for the sample, the screenshots and the editor's tests. */
export class Builder {
  readonly document = new Document();
  readonly scene = this.document.createScene();
  private readonly buffer = this.document.createBuffer();

  accessor(type: 'SCALAR' | 'VEC2' | 'VEC3' | 'VEC4' | 'MAT4', array: ArrayLike<number>): Accessor {
    return this.document
      .createAccessor()
      .setType(type)
      .setArray(array as TypedArray)
      .setBuffer(this.buffer);
  }

  paint(name: string, colour: string, roughness = 0.85): Material {
    const [r, g, b] = new Color(colour).toArray();
    return this.document
      .createMaterial(name)
      .setBaseColorFactor([r, g, b, 1])
      .setMetallicFactor(0)
      .setRoughnessFactor(roughness);
  }

  async textured(name: string, size: number, pattern: Pattern): Promise<Material> {
    const pixels = Buffer.alloc(size * size * 3);
    for (let i = 0; i < size * size; i++)
      pixels.writeUIntBE(pattern((i % size) / size, Math.floor(i / size) / size).getHex(), i * 3, 3);
    const png = await sharp(pixels, { raw: { width: size, height: size, channels: 3 } })
      .png()
      .toBuffer();
    return this.paint(name, 'white').setBaseColorTexture(
      this.document.createTexture(name).setMimeType('image/png').setImage(png),
    );
  }

  mesh(name: string, { index, attributes }: BufferGeometry, material: Material): Mesh {
    const primitive = this.document
      .createPrimitive()
      .setMaterial(material)
      .setIndices(index && this.accessor('SCALAR', index.array))
      .setAttribute('POSITION', this.accessor('VEC3', attributes.position.array))
      .setAttribute('NORMAL', this.accessor('VEC3', attributes.normal.array));
    if (material.getBaseColorTexture())
      primitive.setAttribute('TEXCOORD_0', this.accessor('VEC2', attributes.uv.array));
    return this.document.createMesh(name).addPrimitive(primitive);
  }

  group(
    name: string,
    parent: Node | undefined,
    { at = [0, 0, 0], turn = [0, 0, 0], scale = [1, 1, 1] }: Placement = {},
  ): Node {
    const node = this.document.createNode(name).setTranslation(at).setRotation(rotationOf(turn)).setScale(scale);
    (parent ?? this.scene).addChild(node);
    return node;
  }

  part(name: string, parent: Node | undefined, shape: BufferGeometry, material: Material, placement?: Placement): Node {
    return this.group(name, parent, placement).setMesh(this.mesh(name, shape, material));
  }

  /** A clip that takes a node through evenly spaced turns. */
  spin(name: string, node: Node, seconds: number, turns: Triple[]): void {
    const sampler = this.document
      .createAnimationSampler()
      .setInput(
        this.accessor(
          'SCALAR',
          Float32Array.from(turns, (_, key) => (key * seconds) / (turns.length - 1)),
        ),
      )
      .setOutput(this.accessor('VEC4', new Float32Array(turns.flatMap(rotationOf))));
    const channel = this.document
      .createAnimationChannel()
      .setSampler(sampler)
      .setTargetNode(node)
      .setTargetPath('rotation');
    this.document.createAnimation(name).addSampler(sampler).addChannel(channel);
  }

  write(path: string): Promise<void> {
    return new NodeIO().registerExtensions(ALL_EXTENSIONS).write(path, this.document);
  }
}
