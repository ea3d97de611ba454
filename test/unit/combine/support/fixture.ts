// Builds small models in code, with a library that shares nothing with the combiner.
import { Document } from '@gltf-transform/core';
import sharp from 'sharp';

export const [REPEAT, CLAMP, MIRROR] = [10497, 33071, 33648];

export function seeded(seed) {
  let state = (Math.imul(seed, 2654435761) + 12345) >>> 0;
  const next = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (low, high) => low + next() * (high - low);
  const vector = (length, low, high) => Array.from({ length }, () => between(low, high));
  return {
    between,
    vector,
    chance: (probability) => next() < probability,
    pick: (list) => list[Math.floor(next() * list.length)],
    shuffle: (list) =>
      list
        .map((item) => [next(), item])
        .sort((a, b) => a[0] - b[0])
        .map(([, item]) => item),
    unit: (length) => normalize(vector(length, -1, 1)),
  };
}

export const normalize = (vector) => vector.map((part) => part / Math.hypot(...vector));
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

const TYPES = { 1: 'SCALAR', 2: 'VEC2', 3: 'VEC3', 4: 'VEC4', 16: 'MAT4' };

export class Fixture {
  doc = new Document();
  buffer = this.doc.createBuffer();
  scene = this.doc.createScene('Scene');
  random;

  constructor(seed = 1) {
    this.random = seeded(seed);
    this.doc.getRoot().setDefaultScene(this.scene);
  }

  /** `rows` has one array for each element. */
  accessor(rows, Type = Float32Array, normalized = false) {
    const type = TYPES[rows[0].length ?? 1];
    return this.doc
      .createAccessor()
      .setBuffer(this.buffer)
      .setType(type)
      .setArray(Type.from(rows.flat()))
      .setNormalized(normalized);
  }

  primitive(attributes, indices, material) {
    const primitive = this.doc.createPrimitive().setMaterial(material ?? null);
    for (const [name, rows] of Object.entries(attributes))
      if (rows) primitive.setAttribute(name, Array.isArray(rows) ? this.accessor(rows) : rows);
    return indices ? primitive.setIndices(this.accessor(indices, Uint16Array)) : primitive;
  }

  /** Two triangles that lie nowhere in particular, so that no two patches coincide. `uv` is [left, top, right, bottom]. */
  patch(material, { uv = [0, 0, 1, 1], uv2, normals = true, tangents = false, colours, ...more } = {}) {
    const { random } = this;
    const corners = (rect) =>
      rect && [
        [rect[0], rect[1]],
        [rect[2], rect[1]],
        [rect[2], rect[3]],
        [rect[0], rect[3]],
      ];
    const offset = random.vector(3, -1, 1);
    const POSITION = [
      [0, 0],
      [1, 0],
      [1, 1],
      [0, 1],
    ].map(([x, y]) => [x, y, 0].map((part, axis) => part + offset[axis] + random.between(-0.15, 0.15)));
    const NORMAL = times(4, () => normalize([...random.vector(2, -0.3, 0.3), 1]));
    const handedness = random.pick([1, -1]);
    const TANGENT = NORMAL.map(([x, , z]) => [...normalize([z, 0, -x]), handedness]);
    const attributes = {
      POSITION,
      NORMAL: normals && NORMAL,
      TANGENT: tangents && TANGENT,
      TEXCOORD_0: corners(uv),
      TEXCOORD_1: corners(uv2),
      COLOR_0: colours && times(4, () => random.vector(colours, 0.2, 1)),
      ...more,
    };
    return this.primitive(attributes, [0, 1, 2, 0, 2, 3], material);
  }

  /** A bumpy sheet of (cells + 1) squared vertices. */
  sheet(material, cells) {
    const points = times((cells + 1) ** 2, (i) =>
      [i % (cells + 1), Math.floor(i / (cells + 1))].map((step) => step / cells),
    );
    const indices = times(cells ** 2, (i) => i + Math.floor(i / cells)).flatMap((at) => [
      at,
      at + 1,
      at + cells + 2,
      at,
      at + cells + 2,
      at + cells + 1,
    ]);
    const POSITION = points.map((point) => [...point, this.random.between(0, 0.3 / cells)]);
    return this.primitive({ POSITION, NORMAL: points.map(() => [0, 0, 1]), TEXCOORD_0: points }, indices, material);
  }

  mesh(...primitives) {
    return primitives.reduce((mesh, primitive) => mesh.addPrimitive(primitive), this.doc.createMesh());
  }

  /** `content` is a mesh, a primitive or nothing. */
  node(name, content, { parent = this.scene, translation, rotation, scale } = {}) {
    const node = this.doc
      .createNode(name)
      .setMesh(content?.propertyType === 'Primitive' ? this.mesh(content) : (content ?? null));
    if (translation) node.setTranslation(translation);
    if (rotation) node.setRotation(rotation);
    if (scale) node.setScale(scale);
    parent.addChild(node);
    return node;
  }

  randomPlace() {
    return { translation: this.random.vector(3, -4, 4), rotation: this.random.unit(4) };
  }

  paint(name = '', colour = [...this.random.vector(3, 0.05, 1), 1]) {
    return this.doc.createMaterial(name).setBaseColorFactor(colour).setMetallicFactor(0).setRoughnessFactor(0.5);
  }

  /** `texel(u, v)` gives 3 or 4 bytes. */
  async image(width, height, texel, format = 'png') {
    const data = Uint8ClampedArray.from(
      times(width * height, (i) => texel(((i % width) + 0.5) / width, (Math.floor(i / width) + 0.5) / height)).flat(),
    );
    const encoded = await sharp(data, { raw: { width, height, channels: data.length / width / height } })
      .toFormat(format, format === 'png' ? {} : { quality: 95 })
      .toBuffer();
    return this.doc.createTexture().setMimeType(`image/${format}`).setImage(encoded);
  }

  noise(width, height = width, channels = 3) {
    return this.image(width, height, () => this.random.vector(channels, 0, 255));
  }

  /** Smooth, and seamless when repeated, so that resampling it changes little. */
  waves(width, height = width, { channels = 3, format = 'png', middle = [130, 130, 130, 130], swing = 70 } = {}) {
    const phases = times(channels, () => this.random.vector(2, 0, 6.28));
    const texel = (u, v) =>
      phases.map(
        ([a, b], c) => middle[c] + (swing / 2) * (Math.sin(2 * Math.PI * u + a) + Math.sin(2 * Math.PI * v + b)),
      );
    return this.image(width, height, texel, format);
  }

  normalMap(width, height = width) {
    return this.waves(width, height, { middle: [128, 128, 230], swing: 25 });
  }

  async textured(name, size = 32) {
    return this.paint(name, [1, 1, 1, 1]).setBaseColorTexture(await this.noise(size));
  }

  animate(clipName, node, path, keys, values, interpolation = 'LINEAR') {
    const clip =
      this.doc
        .getRoot()
        .listAnimations()
        .find((candidate) => candidate.getName() === clipName) ?? this.doc.createAnimation(clipName);
    const sampler = this.doc
      .createAnimationSampler()
      .setInput(this.accessor(keys))
      .setOutput(this.accessor(values))
      .setInterpolation(interpolation);
    clip
      .addSampler(sampler)
      .addChannel(this.doc.createAnimationChannel().setSampler(sampler).setTargetNode(node).setTargetPath(path));
  }

  spin(clipName, node) {
    this.animate(
      clipName,
      node,
      'rotation',
      [0, 1, 2],
      times(3, () => this.random.unit(4)),
    );
  }

  /** Gives every primitive of a node's mesh random morph targets. */
  morph(node, names, weights) {
    const mesh = node.getMesh();
    for (const primitive of mesh.listPrimitives()) {
      const deltas = (reach) =>
        this.accessor(times(primitive.getAttribute('POSITION').getCount(), () => this.random.vector(3, -reach, reach)));
      for (const name of names)
        primitive.addTarget(
          this.doc
            .createPrimitiveTarget(name)
            .setAttribute('POSITION', deltas(0.1))
            .setAttribute('NORMAL', deltas(0.1)),
        );
    }
    mesh.setWeights(weights ?? names.map(() => 0));
    return node;
  }

  /** Binds a node's primitives to joints with random weights. `binds` gives each joint's inverse bind matrix. */
  skin(node, joints, binds, { sets = 1, used = joints.length } = {}) {
    const skin = this.doc
      .createSkin()
      .setInverseBindMatrices(this.accessor(joints.map((joint, i) => [...binds(joint, i)])));
    joints.forEach((joint) => skin.addJoint(joint));
    for (const primitive of node.getMesh().listPrimitives()) {
      const rows = times(primitive.getAttribute('POSITION').getCount(), () => {
        const ids = this.random.shuffle(times(used, (i) => i)).slice(0, 4 * sets);
        const shares = ids.map(() => this.random.between(0.1, 1));
        const total = shares.reduce((a, b) => a + b);
        return times(4 * sets, (k) => [ids[k] ?? 0, (shares[k] ?? 0) / total]);
      });
      for (let set = 0; set < sets; set++) {
        const column = (part) => rows.map((row) => row.slice(4 * set, 4 * set + 4).map((pair) => pair[part]));
        primitive
          .setAttribute(`JOINTS_${set}`, this.accessor(column(0), Uint16Array))
          .setAttribute(`WEIGHTS_${set}`, this.accessor(column(1)));
      }
    }
    return node.setSkin(skin);
  }
}
