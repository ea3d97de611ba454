// One figure, which can be saved as tools would: in any unit, axes, bone rolls, pose and spelling.
import { Euler, Matrix4, Quaternion, Vector3 } from 'three';
import { Fixture, seeded, times } from './fixture';

/** Each bone's parent and place in the T pose, in metres. */
const BONES = {
  Hips: [null, 0, 1, 0],
  Spine: ['Hips', 0, 1.2, 0.02],
  LeftLeg: ['Hips', 0.1, 0.9, 0],
  RightLeg: ['Hips', -0.1, 0.9, 0],
  LeftFoot: ['LeftLeg', 0.1, 0.1, 0],
  RightFoot: ['RightLeg', -0.1, 0.1, 0],
  Head: ['Spine', 0, 1.6, 0],
  LeftArm: ['Spine', 0.2, 1.45, 0],
  RightArm: ['Spine', -0.2, 1.45, 0],
  LeftHand: ['LeftArm', 0.75, 1.45, 0],
  RightHand: ['RightArm', -0.75, 1.45, 0],
  Cape: ['Spine', 0, 1.3, -0.2],
};
const BODY = Object.keys(BONES).filter((name) => name !== 'Cape');
export const WEARS = { Body: BODY, Coat: ['Spine', 'LeftArm', 'LeftHand', 'RightHand', 'Cape'], Hat: ['Head'] };

export const turn = (x, y, z) => new Matrix4().makeRotationFromEuler(new Euler(x, y, z));
export const scaled = (by) => new Matrix4().makeScale(by, by, by);
const moved = (...offset) => new Matrix4().makeTranslation(...offset);
const product = (...matrices) => matrices.reduce((a, b) => a.clone().multiply(b));
const inverse = (matrix) => matrix.clone().invert();

/** World transforms of the bones, each turned about its own place by its pose, as the bones below it are. */
function worldsIn(pose, places) {
  const worlds = {};
  for (const [name, [parent, ...place]] of Object.entries(places)) {
    const from = places[parent]?.slice(1) ?? [0, 0, 0];
    const step = moved(...place.map((part, axis) => part - from[axis]));
    worlds[name] = product(worlds[parent] ?? new Matrix4(), step, pose[name] ?? new Matrix4());
  }
  return worlds;
}

export const A_POSE = { LeftArm: turn(0, 0, -0.7), RightArm: turn(0, 0, 0.7) };

/** The three keys of the clip "Dance", in which the hips travel. */
export const DANCE = times(3, (key) => {
  const random = seeded(key + 50);
  const pose = Object.fromEntries(BODY.map((name) => [name, turn(...random.vector(3, -0.5, 0.5))]));
  return { ...pose, Hips: product(moved(...random.vector(3, -0.1, 0.1)), pose.Hips) };
});

function partsOf(matrix) {
  const parts = [new Vector3(), new Quaternion(), new Vector3()];
  matrix.decompose(...parts);
  const [translation, rotation, scale] = parts.map((part) => part.toArray());
  return { translation, rotation, scale };
}

/**
 * `world` takes the figure to the file's world, `holder` is the armature's transform there, and `axes` gives each
 * bone's own axes and unit. `places` overrides where bones are.
 */
export function figure({
  wears = [],
  dances = false,
  world = new Matrix4(),
  holder = new Matrix4(),
  axes = () => new Matrix4(),
  pose = {},
  rename = (name) => name,
  places = {},
  interpolation = 'LINEAR',
} = {}) {
  const f = new Fixture();
  const all = { ...BONES, ...places };
  const names = wears.includes('Coat') ? Object.keys(all) : BODY;
  const frames = Object.fromEntries(names.map((name) => [name, axes(name)]));
  const savedIn = (own) => {
    const worlds = worldsIn(own, all);
    return (name) => (name ? product(world, worlds[name], frames[name]) : holder);
  };
  const localIn = (own, name) => partsOf(product(inverse(savedIn(own)(all[name][0])), savedIn(own)(name)));

  const armature = f.node(rename('Armature'), null, partsOf(holder));
  const bones = {};
  for (const name of names)
    bones[name] = f.node(rename(name), null, { parent: bones[all[name][0]] ?? armature, ...localIn(pose, name) });
  for (const name of dances ? BODY : []) {
    for (const path of ['translation', 'rotation', 'scale']) {
      const keys = DANCE.map((key) => localIn(key, name)[path]);
      const isCubic = interpolation === 'CUBICSPLINE' && path === 'translation';
      const slope = keys[2].map((part, axis) => part - keys[0][axis]);
      f.animate(
        'Dance',
        bones[name],
        path,
        [0, 1, 2],
        isCubic ? keys.flatMap((key) => [slope, key, slope]) : keys,
        isCubic ? interpolation : 'LINEAR',
      );
    }
  }
  // A garment is modelled on the T pose.
  for (const name of wears) {
    f.random = seeded(name.charCodeAt(0));
    const joints = unique([...WEARS[name], ...names]);
    const binds = (_, i) => product(inverse(savedIn({})(joints[i])), world).elements;
    const node = f.node(name, f.mesh(...times(3, () => f.patch(f.paint(name)))));
    f.skin(
      node,
      joints.map((joint) => bones[joint]),
      binds,
      { used: WEARS[name].length },
    );
  }
  return f;
}

const unique = (list) => [...new Set(list)];
