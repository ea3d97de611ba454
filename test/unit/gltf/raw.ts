import sharp from 'sharp';
import { readContainer, writeContainer } from '../../../src/gltf/container';

export const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];
export const [RED, GREEN, BLUE] = [
  [1, 0, 0, 1],
  [0, 1, 0, 1],
  [0, 0, 1, 1],
];
const COMPONENT_TYPES = new Map<unknown, number>([
  [Uint8Array, 5121],
  [Uint16Array, 5123],
  [Float32Array, 5126],
]);
const SIZES = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

/** A glTF written as plain JSON, so that a test can say things that a library would correct or drop. */
export class Raw {
  json = { asset: { version: '2.0' }, scene: 0, scenes: [{ nodes: [] }] } as Record<string, any>; // eslint-disable-line @typescript-eslint/no-explicit-any
  bin = Buffer.alloc(0);

  add(collection: string, item: object): number {
    return (this.json[collection] ??= []).push(item) - 1;
  }

  view(bytes: Uint8Array) {
    const index = this.add('bufferViews', { buffer: 0, byteOffset: this.bin.length, byteLength: bytes.length });
    this.bin = Buffer.concat([this.bin, bytes, Buffer.alloc(-bytes.length & 3)]);
    return index;
  }

  accessor(
    type: string,
    values: number[],
    Type: typeof Float32Array | typeof Uint8Array | typeof Uint16Array = Float32Array,
    more = {},
  ) {
    const bufferView = this.view(new Uint8Array(new Type(values).buffer));
    return this.add('accessors', {
      bufferView,
      type,
      componentType: COMPONENT_TYPES.get(Type),
      count: values.length / SIZES[type],
      ...more,
    });
  }

  positions(values = TRIANGLE) {
    const bound = (pick) =>
      [0, 1, 2].map((axis) => values.filter((_, i) => i % 3 === axis).reduce((a, b) => pick(a, b)));
    return this.accessor('VEC3', values, Float32Array, { min: bound(Math.min), max: bound(Math.max) });
  }

  primitive({ attributes = {}, ...more } = {}) {
    return {
      attributes: { POSITION: this.positions(), ...attributes },
      indices: this.accessor('SCALAR', [0, 1, 2], Uint16Array),
      ...more,
    };
  }

  /** A triangle whose vertices all follow one joint. */
  skinned(joint: number, { attributes = {}, ...more } = {}, weight = 1) {
    const thrice = (row) => [...row, ...row, ...row];
    const skinning = {
      JOINTS_0: this.accessor('VEC4', thrice([joint, 0, 0, 0]), Uint8Array),
      WEIGHTS_0: this.accessor('VEC4', thrice([weight, 0, 0, 0])),
    };
    return this.primitive({ attributes: { ...skinning, ...attributes }, ...more });
  }

  textured(material: number) {
    return this.primitive({ material, attributes: { TEXCOORD_0: this.accessor('VEC2', [0, 0, 1, 0, 0, 1]) } });
  }

  node(name: string, more = {}, parent?: number) {
    const index = this.add('nodes', { name, ...more });
    (parent === undefined ? this.json.scenes[0].nodes : (this.json.nodes[parent].children ??= [])).push(index);
    return index;
  }

  /** A node with a mesh of its own, by default one triangle. */
  part(name: string, { primitives = [this.primitive()], ...more }: Record<string, unknown> = {}, parent?: number) {
    return this.node(name, { mesh: this.add('meshes', { name, primitives }), ...more }, parent);
  }

  colour(name: string, baseColorFactor: number[], more = {}) {
    return this.add('materials', { name, pbrMetallicRoughness: { baseColorFactor }, ...more });
  }

  /** Bytes are stored in the buffer; an object is the image as written. */
  texture(image: Uint8Array | object, name?: string) {
    return this.add('textures', {
      source: this.add(
        'images',
        image instanceof Uint8Array ? { name, bufferView: this.view(image), mimeType: 'image/png' } : image,
      ),
    });
  }

  texturedPart(name: string, image: Uint8Array | object, more = {}) {
    const material = this.add('materials', {
      name,
      pbrMetallicRoughness: { baseColorTexture: { index: this.texture(image, name) } },
    });
    return this.part(name, { primitives: [this.textured(material)], ...more });
  }

  /** A clip of one channel with two keys. */
  clip(target: object, output: number, interpolation = 'STEP') {
    const input = this.accessor('SCALAR', [0, 1], Float32Array, { min: [0], max: [1] });
    return this.add('animations', { channels: [{ sampler: 0, target }], samplers: [{ input, output, interpolation }] });
  }

  pointer(pointer: string, output: number) {
    return this.clip({ path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } }, output);
  }

  glb() {
    const buffers = this.bin.length ? [{ byteLength: this.bin.length }] : undefined;
    return Buffer.concat(writeContainer(JSON.stringify({ buffers, ...this.json }), [this.bin]));
  }

  gltf(uri = `data:application/octet-stream;base64,${this.bin.toString('base64')}`) {
    return Buffer.from(JSON.stringify({ ...this.json, buffers: [{ byteLength: this.bin.length, uri }] }, null, 1));
  }
}

/** Two parts that merge. They come first, so that every later index has to change. */
export function twoParts() {
  const raw = new Raw();
  raw.part('A', { translation: [10, 0, 0] });
  raw.part('B', { translation: [20, 0, 0] });
  return raw;
}

/** Eight texels square: the top half of one colour, and the bottom half black. */
export function halfAndHalf(colour: number[]) {
  const data = Buffer.from(Array.from({ length: 64 }, (_, i) => (i < 32 ? colour : [0, 0, 0])).flat());
  return sharp(data, { raw: { width: 8, height: 8, channels: 3 } });
}

export const png = (colour = [255, 0, 0]) => halfAndHalf(colour).png().toBuffer();

/** A written .glb, with look-ups by name. */
export function openGlb(bytes: Uint8Array) {
  const { text, binary } = readContainer(bytes);
  const json = JSON.parse(text);
  const viewBytes = (index: number) =>
    Buffer.from(binary!.subarray(json.bufferViews[index].byteOffset ?? 0)).subarray(
      0,
      json.bufferViews[index].byteLength,
    );
  const values = (index: number) => {
    const { bufferView, byteOffset = 0, componentType, count, type } = json.accessors[index];
    const [read, width] = { 5121: ['readUInt8', 1], 5123: ['readUInt16LE', 2], 5126: ['readFloatLE', 4] }[
      componentType
    ];
    const [data, size] = [viewBytes(bufferView), SIZES[type]];
    const stride = json.bufferViews[bufferView].byteStride ?? size * width;
    return Array.from({ length: count * size }, (_, i) =>
      data[read](byteOffset + Math.floor(i / size) * stride + (i % size) * width),
    );
  };
  const node = (name: string) => json.nodes.find((item) => item.name === name);
  const primitives = (name: string) => json.meshes[node(name).mesh].primitives;
  return {
    bytes,
    json,
    viewBytes,
    values,
    node,
    primitives,
    names: (indices: number[] = []) => indices.map((index) => json.nodes[index].name),
    positions: (name: string) => primitives(name).flatMap(({ attributes }) => values(attributes.POSITION)),
  };
}

/** The triangle, moved along x by each of the given amounts. */
export const trianglesAt = (...offsets: number[]) =>
  offsets.flatMap((x) => TRIANGLE.map((value, i) => value + (i % 3 ? 0 : x)));
