import assert from 'node:assert/strict';
import { inspectFile } from '../../../src/files/inspect';
import { writeContainer, readContainer } from '../../../src/gltf/container';
import { InputError } from '../../../src/util/errors';
import { readModel } from '../../../src/gltf/read';
import { seeded } from '../combine/support/fixture';
import { at, combineGiven, memoryWorkspace, validatorErrors } from '../files/memory';
import { vrm0, vrm1 } from '../gltf/avatars';
import { BLUE, png, RED, twoParts } from '../gltf/raw';

/** `ONEDRAW_MUTATIONS=50000` makes a long run. `ONEDRAW_MUTATION_SEED` is the first seed, and each case takes the next. */
const COUNT = Number(process.env.ONEDRAW_MUTATIONS ?? 600);
const FIRST_SEED = Number(process.env.ONEDRAW_MUTATION_SEED ?? 1);
const CASES_PER_TEST = 200;

const VALUES = [
  null,
  true,
  -1,
  0,
  1,
  2,
  3,
  4,
  5,
  7,
  0.5,
  255,
  5120,
  5121,
  5122,
  5123,
  5125,
  5126,
  65536,
  1e9,
  2 ** 53,
  1e308,
  '',
  'x',
  '0',
  'VEC2',
  'VEC4',
  'MAT3',
  'BLEND',
  'MASK',
  'CUBICSPLINE',
  'weights',
  'constructor',
  [],
  [0],
  [[]],
  [null],
  [0, 0, 0],
  [1e308, 1e308, 1e308],
  {},
  { index: 0 },
  { length: 1e9 },
  { toString: 0 },
];
const KEYS = [
  'extensions',
  'extras',
  'name',
  'sparse',
  'matrix',
  'scale',
  'children',
  'mesh',
  'skin',
  'weights',
  'targets',
  'mode',
  'indices',
  'uri',
  'byteStride',
  'byteOffset',
  'normalized',
  'alphaMode',
  'alphaCutoff',
  'doubleSided',
  'texCoord',
  'NORMAL',
  'TANGENT',
  'COLOR_0',
  'TEXCOORD_1',
  'JOINTS_1',
  'WEIGHTS_1',
  '_ID',
  'ACME_x',
  'toString',
];
const OPTIONS = [
  {},
  {},
  { moving: 'fold', attachments: 'fold' },
  { repeats: 'instance' },
  { merge: false },
  { atlas: false },
  { compression: 'none' },
  { compression: 'draco' },
  { compression: 'meshopt' },
  { dropExtension: ['KHR_lights_punctual', 'VRM'] },
];
/** How JavaScript words its own errors. Wrapping one does not make it a cause. */
const LEAK =
  /not valid glTF|undefined|\[object|Cannot (read|convert|set|destructure)|is not (a function|iterable)|Invalid (typed )?array|call stack/;

async function scene() {
  const raw = twoParts();
  raw.texturedPart('Red', await png([255, 0, 0]));
  raw.texturedPart('Green', await png([0, 255, 0]), { rotation: [0, 1, 0, 0], scale: [1, 2, -1] });
  Object.assign(raw.json.textures[0], { sampler: raw.add('samplers', { wrapS: 33071, minFilter: 9987 }) });
  Object.assign(raw.json.materials[0], {
    normalTexture: { index: 1, scale: 0.5, extensions: { KHR_texture_transform: { offset: [0.5, 0], scale: [2, 2] } } },
    emissiveFactor: [0, 1, 0],
  });
  const glass = raw.colour('Glass', BLUE, {
    alphaMode: 'BLEND',
    extensions: { KHR_materials_ior: { ior: 1.4 }, KHR_materials_clearcoat: { clearcoatFactor: 1 } },
  });
  raw.part('Glass', {
    primitives: [
      raw.primitive({
        material: glass,
        mode: 5,
        attributes: { NORMAL: raw.accessor('VEC3', [0, 0, 1, 0, 0, 1, 0, 0, 1]) },
      }),
    ],
  });
  const sparse = {
    count: 1,
    indices: { bufferView: raw.view(Uint8Array.of(1)), componentType: 5121 },
    values: { bufferView: raw.view(new Uint8Array(12)) },
  };
  for (const name of ['Left', 'Right']) {
    const node = raw.part(name, {
      primitives: [
        raw.primitive({
          targets: [
            {
              POSITION: raw.add('accessors', {
                type: 'VEC3',
                componentType: 5126,
                count: 3,
                min: [0, 0, 0],
                max: [0, 0, 0],
                sparse,
              }),
            },
          ],
        }),
      ],
    });
    Object.assign(raw.json.meshes.at(-1), { weights: [0.5], extras: { targetNames: ['open'] } });
    raw.clip({ node, path: 'weights' }, raw.accessor('SCALAR', [0, 1]), 'LINEAR');
  }
  const bone = raw.node('Bone');
  const skin = raw.add('skins', {
    joints: [bone],
    skeleton: bone,
    inverseBindMatrices: raw.accessor('MAT4', [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]),
  });
  for (const name of ['Arm', 'Leg']) raw.part(name, { skin, primitives: [raw.skinned(0)] });
  raw.part('Sword', {}, bone);
  raw.clip({ node: raw.part('Door'), path: 'rotation' }, raw.accessor('VEC4', [0, 0, 0, 1, 0, 1, 0, 0]));
  raw.node('Copy', {
    mesh: 0,
    camera: raw.add('cameras', { type: 'perspective', perspective: { yfov: 1, znear: 1 } }),
    extensions: { KHR_lights_punctual: { light: 0 } },
  });
  raw.part('Trees', { extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: raw.positions() } } } });
  raw.part('Shoe', {
    primitives: [
      raw.primitive({
        extensions: { KHR_materials_variants: { mappings: [{ material: raw.colour('Sale', RED), variants: [0] }] } },
      }),
    ],
  });
  raw.pointer('/extensions/KHR_lights_punctual/lights/0/intensity', raw.accessor('SCALAR', [1, 2]));
  raw.json.extensionsUsed = [
    'EXT_mesh_gpu_instancing',
    ...[
      'animation_pointer',
      'lights_punctual',
      'materials_clearcoat',
      'materials_ior',
      'materials_variants',
      'texture_transform',
    ].map((name) => `KHR_${name}`),
  ];
  raw.json.extensions = {
    KHR_lights_punctual: { lights: [{ type: 'point' }] },
    KHR_materials_variants: { variants: [{ name: 'Sale' }] },
  };
  return raw.glb();
}

function mutate(bytes: Uint8Array, random: () => number) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const { text, binary } = readContainer(bytes);
  const [json, bin] = [JSON.parse(text), Buffer.from(binary!)];
  const placesIn = (holder) =>
    Object.keys(holder).flatMap((key) => [
      [holder, key],
      ...(holder[key] && typeof holder[key] === 'object' ? placesIn(holder[key]) : []),
    ]);
  const scribble = (data: Buffer) =>
    data.set(
      pick([[0xff], [0], [random() * 256], [0, 0, 0xc0, 0x7f], [0xff, 0xff, 0x7f, 0x7f]]),
      Math.floor(random() * (data.length - 4)) & pick([~0, ~3]),
    );
  for (let changes = pick([1, 1, 2, 3]); changes > 0; changes--) {
    // First a section, or the long lists of accessors and views would take nearly every change.
    const section = pick(Object.keys(json));
    const places = [
      [json, section],
      ...(json[section] && typeof json[section] === 'object' ? placesIn(json[section]) : []),
    ];
    const [holder, key] = pick(places);
    const [otherHolder, otherKey] = pick(places);
    const namesakes = places.filter(([, name]) => name === key).map(([other]) => other);
    const [donor, extra] = [pick(namesakes), pick(KEYS)];
    // These mostly pass the reader, and so reach the combiner.
    const plausible = [
      () => (holder[key] = structuredClone(donor[key])),
      () => Object.assign(holder, structuredClone(donor)),
      () =>
        typeof holder[key] === 'number' &&
        (holder[key] = pick([0, 1, 2, 3, -holder[key], holder[key] * 1e30, holder[key] / 3])),
      () => holder.POSITION !== undefined && (holder[extra] = Math.floor(random() * json.accessors?.length)),
      () => Array.isArray(holder) && holder.push(structuredClone(holder[key])),
    ];
    pick(
      random() < 0.6
        ? plausible
        : [
            () => (holder[key] = structuredClone(pick(VALUES))),
            () =>
              (holder[key] =
                typeof holder[key] === 'number'
                  ? holder[key] + pick([-1, 1, 4])
                  : structuredClone(otherHolder[otherKey])),
            () => (Array.isArray(holder) ? holder.splice(Number(key), 1) : delete holder[key]),
            () => (holder[pick(KEYS)] = structuredClone(pick(VALUES))),
            () => scribble(bin),
          ],
    )();
  }
  const file = Buffer.concat(writeContainer(JSON.stringify(json), [bin]));
  if (random() < 0.05) scribble(file);
  return random() < 0.02 ? file.subarray(0, random() * file.length) : file;
}

describe('a mutated model', () => {
  let samples: Uint8Array[];
  let compressed: Uint8Array[];
  before(async () => {
    const plain = await scene();
    compressed = await Promise.all(
      ['draco', 'meshopt'].map(
        async (compression) => (await combineGiven({ 'model.glb': plain }, { compression, merge: false })).bytes,
      ),
    );
    samples = [plain, plain, plain, ...compressed, (await vrm0()).glb(), (await vrm1()).glb()];
    for (const sample of samples) assert.deepEqual(await validatorErrors(sample), []);
  });

  async function tryCase(seed: number) {
    const { between } = seeded(seed);
    const random = () => between(0, 1);
    const sample = samples[seed % samples.length];
    const files = { 'model.glb': mutate(sample, random), ...(random() < 0.15 && { 'other.glb': samples[0] }) };
    const options = OPTIONS[Math.floor(random() * OPTIONS.length)];
    if (random() < 0.25) await inspectFile(memoryWorkspace(files), at('model.glb'));
    const { bytes } = await combineGiven(files, options, Object.keys(files));
    await readModel('result.glb', bytes, () => assert.fail('A result is self-contained.'));
    // The validator cannot see into compressed data, and itself crashes on some damaged bytes.
    const hasPlainData =
      !compressed.includes(sample) &&
      Buffer.compare(readContainer(files['model.glb']).binary!, readContainer(sample).binary!) === 0;
    const wasValid =
      hasPlainData &&
      (await validatorErrors(files['model.glb']).then(
        ({ length }) => !length,
        () => false,
      ));
    if (wasValid) assert.deepEqual(await validatorErrors(bytes), []);
  }

  for (let first = FIRST_SEED; first < FIRST_SEED + COUNT; first += CASES_PER_TEST) {
    const last = Math.min(first + CASES_PER_TEST, FIRST_SEED + COUNT) - 1;
    it(`ends in a readable result or a clear error, for the seeds ${first} to ${last}`, async () => {
      const faults: string[] = [];
      for (let seed = first; seed <= last; seed++) {
        await tryCase(seed).catch((error: Error) => {
          const isClear =
            error instanceof InputError &&
            /^(model|other)\.glb( and 1 more)?: /.test(error.message) &&
            !LEAK.test(error.message);
          if (!isClear)
            faults.push(
              `seed ${seed}: ${String(error.stack ?? error)
                .split('\n')
                .slice(0, 5)
                .join(' ')}`,
            );
        });
      }
      assert.ok(!faults.length, faults.join('\n'));
    });
  }
});
