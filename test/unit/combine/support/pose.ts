// Poses a document on the CPU, as the glTF specification describes, and lists its triangles in world space.
import { Matrix3, Matrix4, Quaternion, Triangle, Vector3 } from 'three';

function sampleChannel(sampler, time, isRotation) {
  const [keys, values, mode] = [
    sampler.getInput().getArray(),
    sampler.getOutput().getArray(),
    sampler.getInterpolation(),
  ];
  const size = values.length / keys.length / (mode === 'CUBICSPLINE' ? 3 : 1);
  const row = (index) => [...values.slice(index * size, (index + 1) * size)];
  const value = (key) => row(mode === 'CUBICSPLINE' ? 3 * key + 1 : key);
  const key = Math.max(
    0,
    keys.findLastIndex((at) => at <= time),
  );
  if (mode === 'STEP' || key === keys.length - 1 || time <= keys[0]) return value(key);
  const span = keys[key + 1] - keys[key];
  const t = (time - keys[key]) / span;
  if (mode === 'CUBICSPLINE') {
    const [leaving, arriving] = [row(3 * key + 2), row(3 * key + 3)];
    return value(key).map(
      (from, i) =>
        (2 * t ** 3 - 3 * t ** 2 + 1) * from +
        span * (t ** 3 - 2 * t ** 2 + t) * leaving[i] +
        (3 * t ** 2 - 2 * t ** 3) * value(key + 1)[i] +
        span * (t ** 3 - t ** 2) * arriving[i],
    );
  }
  if (isRotation) return new Quaternion(...value(key)).slerp(new Quaternion(...value(key + 1)), t).toArray();
  return value(key).map((from, i) => from + t * (value(key + 1)[i] - from));
}

const compose = (translation, rotation, scale) =>
  new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale));

function poseNodes(doc, { clip, time }) {
  const states = new Map(
    doc
      .getRoot()
      .listNodes()
      .map((node) => [
        node,
        {
          translation: node.getTranslation(),
          rotation: node.getRotation(),
          scale: node.getScale(),
          weights: node.getWeights().length ? node.getWeights() : node.getMesh()?.getWeights(),
        },
      ]),
  );
  for (const channel of doc
    .getRoot()
    .listAnimations()
    .find((candidate) => candidate.getName() === clip)
    ?.listChannels() ?? []) {
    states.get(channel.getTargetNode())[channel.getTargetPath()] = sampleChannel(
      channel.getSampler(),
      time,
      channel.getTargetPath() === 'rotation',
    );
  }
  doc
    .getRoot()
    .getDefaultScene()
    .traverse((node) => {
      const state = states.get(node);
      state.world = compose(state.translation, state.rotation, state.scale).premultiply(
        states.get(node.getParentNode())?.world ?? new Matrix4(),
      );
    });
  return states;
}

function cornersOf(primitive) {
  const indices = primitive.getIndices()?.getArray() ?? [
    ...Array(primitive.getAttribute('POSITION').getCount()).keys(),
  ];
  const triangles = [];
  for (let i = 0; i + 2 < indices.length; i += primitive.getMode() === 4 ? 3 : 1) {
    const places = { 4: [i, i + 1, i + 2], 5: i % 2 ? [i + 1, i, i + 2] : [i, i + 1, i + 2], 6: [0, i + 1, i + 2] }[
      primitive.getMode()
    ];
    if (places) triangles.push(places.map((place) => indices[place]));
  }
  return triangles;
}

function skinMatrix(skin, primitive, vertex, states) {
  const sum = new Array(16).fill(0);
  for (let set = 0; primitive.getAttribute(`JOINTS_${set}`); set++) {
    const weights = primitive.getAttribute(`WEIGHTS_${set}`).getElement(vertex, []);
    primitive
      .getAttribute(`JOINTS_${set}`)
      .getElement(vertex, [])
      .forEach((joint, k) => {
        const matrix = new Matrix4()
          .fromArray(skin.getInverseBindMatrices().getElement(joint, []))
          .premultiply(states.get(skin.listJoints()[joint]).world);
        matrix.elements.forEach((value, i) => (sum[i] += weights[k] * value));
      });
  }
  return new Matrix4().fromArray(sum);
}

function placements(node, world) {
  const instancing = node.getExtension('EXT_mesh_gpu_instancing');
  if (!instancing) return [world];
  const read = (name, i) => instancing.getAttribute(name).getElement(i, []);
  return [...Array(instancing.getAttribute('TRANSLATION').getCount()).keys()].map((i) =>
    compose(read('TRANSLATION', i), read('ROTATION', i), read('SCALE', i)).premultiply(world),
  );
}

/** One face for each visible side of each triangle. A pose is `{ clip, time, morphs: { NAME: weight }, variant }`. */
export function facesOf(doc, pose = {}) {
  const faces = [];
  const states = poseNodes(doc, pose);
  for (const [node, { world: nodeWorld, weights }] of states) {
    for (const primitive of (nodeWorld && node.getMesh()?.listPrimitives()) || []) {
      const mapping = primitive
        .getExtension('KHR_materials_variants')
        ?.listMappings()
        .find((candidate) => candidate.listVariants().some((variant) => variant.getName() === pose.variant));
      const material = mapping?.getMaterial() ?? primitive.getMaterial();
      const morphed = (name, vertex) =>
        primitive.getAttribute(name) &&
        primitive
          .listTargets()
          .reduce(
            (sum, target, i) =>
              sum.addScaledVector(
                new Vector3(...(target.getAttribute(name)?.getElement(vertex, []) ?? [])),
                pose.morphs?.[target.getName()] ?? weights?.[i] ?? 0,
              ),
            new Vector3(...primitive.getAttribute(name).getElement(vertex, [])),
          );
      for (const world of placements(node, nodeWorld)) {
        const poseVertex = (vertex) => {
          const matrix = node.getSkin() ? skinMatrix(node.getSkin(), primitive, vertex, states) : world;
          // Engines turn skinned normals with the skin matrix itself.
          const normalMatrix = node.getSkin()
            ? new Matrix3().setFromMatrix4(matrix)
            : new Matrix3().getNormalMatrix(matrix);
          const handedness =
            primitive.getAttribute('TANGENT')?.getElement(vertex, [])[3] * Math.sign(matrix.determinant());
          const tangent = morphed('TANGENT', vertex)?.transformDirection(matrix);
          return {
            vertex,
            position: morphed('POSITION', vertex).applyMatrix4(matrix),
            normal: morphed('NORMAL', vertex)?.applyMatrix3(normalMatrix).normalize(),
            tangent,
            handedness,
          };
        };
        for (const indices of cornersOf(primitive)) {
          const corners = (nodeWorld.determinant() < 0 ? indices.toReversed() : indices).map(poseVertex);
          for (const side of material?.getDoubleSided() ? [1, -1] : [1]) {
            const triangle = new Triangle(...corners.map(({ position }) => position));
            faces.push({
              node,
              primitive,
              material,
              corners,
              triangle,
              side,
              facing: triangle.getNormal(new Vector3()).multiplyScalar(side),
            });
          }
        }
      }
    }
  }
  return faces;
}
