import { BLUE, GREEN, png, Raw, RED } from './raw';

const SKELETON = {
  hips: undefined,
  spine: 'hips',
  head: 'spine',
  leftUpperLeg: 'hips',
  leftLowerLeg: 'leftUpperLeg',
  leftFoot: 'leftLowerLeg',
  rightUpperLeg: 'hips',
  rightLowerLeg: 'rightUpperLeg',
  rightFoot: 'rightLowerLeg',
  leftUpperArm: 'spine',
  leftLowerArm: 'leftUpperArm',
  leftHand: 'leftLowerArm',
  rightUpperArm: 'spine',
  rightLowerArm: 'rightUpperArm',
  rightHand: 'rightLowerArm',
};
export const HUMAN_BONES = Object.keys(SKELETON);

/** What both versions share. The parts that merge come first, so that every index has to change. */
async function body() {
  const raw = new Raw();
  const materials = {
    cloth: raw.colour('Cloth', GREEN),
    trim: raw.colour('Trim', BLUE),
    unseen: raw.colour('Unseen', RED),
    skin: raw.colour('Skin', RED),
    hair: raw.colour('Hair', BLUE),
  };
  const [thumbnail, shade] = [
    raw.texture(await png([1, 2, 3]), 'Thumbnail'),
    raw.texture(await png([4, 5, 6]), 'Shade'),
  ];
  const wear = (name, primitives) => raw.part(name, { primitives, skin: 0 });
  const plain = (joint, material, more = {}) =>
    raw.skinned(joint, { material, attributes: { TEXCOORD_0: raw.accessor('VEC2', [0, 0, 1, 0, 0, 1]) }, ...more });
  wear('Shirt', [plain(1, materials.cloth)]);
  wear('Trousers', [plain(0, materials.cloth), plain(0, materials.trim)]);
  wear('Sliver', [plain(0, materials.unseen, { indices: raw.accessor('SCALAR', [0], Uint16Array) })]);
  const morphing = () =>
    plain(2, materials.skin, { targets: [1, 2].map((amount) => ({ POSITION: raw.positions(Array(9).fill(amount)) })) });
  const nodes: Record<string, number> = {
    face: wear('Face', [morphing(), morphing()]),
    hair: wear('Hair', [plain(15, materials.hair), plain(16, materials.hair)]),
  };
  for (const [name, parent] of Object.entries({ ...SKELETON, tail: 'head', tailTip: 'tail' }))
    nodes[name] = raw.node(name, { translation: [0, 0.25, 0] }, nodes[parent!]);
  raw.add('skins', { joints: [...HUMAN_BONES, 'tail', 'tailTip'].map((name) => nodes[name]) });
  return { raw, nodes, materials, thumbnail, shade };
}

export async function vrm1() {
  const { raw, nodes, materials, thumbnail, shade } = await body();
  raw.json.materials[materials.hair].extensions = {
    VRMC_materials_mtoon: {
      specVersion: '1.0',
      shadeColorFactor: [0.25, 0.5, 0.75],
      shadeMultiplyTexture: { index: shade },
      shadingToonyFactor: 0.5,
    },
  };
  raw.node(
    'Twist',
    {
      extensions: {
        VRMC_node_constraint: { specVersion: '1.0', constraint: { roll: { source: nodes.leftHand, rollAxis: 'X' } } },
      },
    },
    nodes.leftUpperArm,
  );
  raw.json.extensionsUsed = [
    'VRMC_vrm',
    'VRMC_springBone',
    'VRMC_springBone_extended_collider',
    'VRMC_materials_mtoon',
    'VRMC_node_constraint',
  ];
  raw.json.extensions = {
    VRMC_vrm: {
      specVersion: '1.0',
      meta: {
        name: 'Avatar',
        authors: ['Test'],
        licenseUrl: 'https://vrm.dev/licenses/1.0/',
        commercialUsage: 'corporation',
        thumbnailImage: raw.json.textures[thumbnail].source,
      },
      humanoid: { humanBones: Object.fromEntries(HUMAN_BONES.map((name) => [name, { node: nodes[name] }])) },
      firstPerson: { meshAnnotations: [{ node: nodes.hair, type: 'thirdPersonOnly' }] },
      expressions: {
        preset: {
          happy: {
            morphTargetBinds: [{ node: nodes.face, index: 1, weight: 0.5 }],
            materialColorBinds: [{ material: materials.skin, type: 'color', targetValue: GREEN }],
          },
        },
      },
    },
    VRMC_springBone: {
      specVersion: '1.0',
      colliders: [
        {
          node: nodes.spine,
          shape: { sphere: { radius: 0.5 } },
          extensions: {
            VRMC_springBone_extended_collider: {
              specVersion: '1.0',
              shape: { sphere: { offset: [0, 0, 0], radius: 0.5, inside: true } },
            },
          },
        },
      ],
      colliderGroups: [{ colliders: [0] }],
      springs: [
        {
          center: nodes.hips,
          colliderGroups: [0],
          joints: [{ node: nodes.tail, stiffness: 0.75 }, { node: nodes.tailTip }],
        },
      ],
    },
  };
  return raw;
}

export async function vrm0() {
  const { raw, nodes, materials, thumbnail, shade } = await body();
  const meshOf = (node: number) => raw.json.nodes[node].mesh;
  const toon = {
    shader: 'VRM/MToon',
    textureProperties: { _ShadeTexture: shade },
    floatProperties: { _ShadeToony: 0.5 },
    vectorProperties: { _ShadeColor: [1, 0, 1, 1] },
    keywordMap: {},
  };
  raw.json.extensionsUsed = ['VRM'];
  raw.json.extensions = {
    VRM: {
      specVersion: '0.0',
      meta: {
        title: 'Avatar',
        author: 'Test',
        licenseName: 'CC_BY',
        commercialUssageName: 'Allow',
        texture: thumbnail,
      },
      humanoid: { humanBones: HUMAN_BONES.map((bone) => ({ bone, node: nodes[bone] })) },
      firstPerson: {
        firstPersonBone: nodes.head,
        meshAnnotations: [{ mesh: meshOf(nodes.hair), firstPersonFlag: 'ThirdPersonOnly' }],
        ...Object.fromEntries(
          ['HorizontalInner', 'HorizontalOuter', 'VerticalDown', 'VerticalUp'].map((way) => [
            `lookAt${way}`,
            { curve: [0, 0, 0, 1, 1, 1, 1, 0] },
          ]),
        ),
      },
      blendShapeMaster: {
        blendShapeGroups: [
          {
            name: 'Joy',
            presetName: 'joy',
            binds: [{ mesh: meshOf(nodes.face), index: 1, weight: 50 }],
            materialValues: [{ materialName: 'Skin', propertyName: '_Color', targetValue: GREEN }],
          },
        ],
      },
      secondaryAnimation: {
        boneGroups: [{ bones: [nodes.tail], center: -1, stiffiness: 0.75, colliderGroups: [0] }],
        colliderGroups: [{ node: nodes.spine, colliders: [{ offset: { x: 0, y: 0, z: 0 }, radius: 0.5 }] }],
      },
      materialProperties: raw.json.materials.map(({ name }, index) => ({
        name,
        shader: 'VRM_USE_GLTFSHADER',
        ...(index === materials.hair && toon),
      })),
    },
  };
  return raw;
}
