import assert from 'node:assert/strict';
import { combineFiles } from '../../../src/files/combine';
import { assertRefused, at, combineGiven, memoryWorkspace, validatorErrors } from '../files/memory';
import { HUMAN_BONES, vrm0, vrm1 } from './avatars';
import { openGlb, png, Raw } from './raw';

async function loadVrm(bytes: Uint8Array) {
  const [{ VRMLoaderPlugin }, { Texture }, { GLTFLoader }] = await Promise.all([
    import('@pixiv/three-vrm'),
    import('three'),
    import('three/addons/loaders/GLTFLoader.js'),
  ]);
  const loader = new GLTFLoader()
    // Node decodes no images, so a texture stands for its image by name.
    .register((parser) => ({
      name: 'names',
      loadTexture: async (index) =>
        Object.assign(new Texture(), { name: parser.json.images[parser.json.textures[index].source].name }),
    }))
    .register((parser) => new VRMLoaderPlugin(parser));
  return (await loader.parseAsync(new Uint8Array(bytes).buffer, '')).userData.vrm;
}

/** What an application sees of an avatar, by name and value, with "happy" fully on. */
async function describeAvatar(bytes: Uint8Array) {
  const { scene, meta, humanoid, expressionManager, firstPerson, springBoneManager, nodeConstraintManager, materials } =
    await loadVrm(bytes);
  expressionManager.setValue('happy', 1);
  expressionManager.update();
  const smiles = new Set<string>();
  scene.getObjectByName('Face').traverse(({ morphTargetInfluences, geometry, material }) => {
    if (geometry)
      smiles.add(
        `${morphTargetInfluences} of ${geometry.morphAttributes.position.map((target) => target.getX(0))} in ${material.color.toArray()}`,
      );
  });
  const toon = materials.find(({ isMToonMaterial }) => isMToonMaterial);
  return {
    meta,
    bones: HUMAN_BONES.map((bone) => humanoid.getRawBoneNode(bone).name),
    smiles: [...smiles],
    hidden: firstPerson.meshAnnotations
      .filter(({ type }) => type === 'thirdPersonOnly')
      .flatMap(({ meshes }) => [...new Set(meshes.map(({ material }) => material.name))]),
    springs: [...springBoneManager.joints].map(({ bone, child, center, settings, colliderGroups }) => [
      bone.name,
      child?.name,
      center?.name,
      settings.stiffness,
      colliderGroups[0].colliders[0].parent.name,
    ]),
    constraints: [...(nodeConstraintManager?.constraints ?? [])].map(({ source, destination }) => [
      source.name,
      destination.name,
    ]),
    toon: [toon.name, toon.shadeMultiplyTexture.name, toon.shadeColorFactor.toArray()],
  };
}

const VERSIONS = [
  {
    version: '1.0',
    make: vrm1,
    drawsAfter: 3,
    thumbnail: ({ extensions }) => extensions.VRMC_vrm.meta.thumbnailImage,
    expected: {
      springs: [['tail', 'tailTip', 'hips', 0.75, 'spine']],
      constraints: [['leftHand', 'Twist']],
      toon: ['Hair', 'Shade', [0.25, 0.5, 0.75]],
    },
  },
  {
    version: '0.x',
    make: vrm0,
    drawsAfter: 4,
    thumbnail: ({ extensions, textures }) => textures[extensions.VRM.meta.texture].source,
    expected: {
      springs: [
        ['tail', 'tailTip', undefined, 0.75, 'spine'],
        ['tailTip', undefined, undefined, 0.75, 'spine'],
      ],
      constraints: [],
      toon: ['Hair', 'Shade', [1, 0, 1]],
    },
  },
];

for (const { version, make, drawsAfter, thumbnail, expected } of VERSIONS) {
  describe(`a VRM ${version} avatar`, () => {
    async function assertSameAvatar(files: Record<string, Uint8Array>, output: string) {
      const workspace = memoryWorkspace(files);
      const report = await combineFiles(workspace, { inputs: Object.keys(files).map((name) => at(name).href) }, {});
      assert.equal(report.written[0], at(output).href);
      const bytes = workspace.files.get(report.written[0])!;
      const { meta } = await describeAvatar(files['avatar.VRM']);
      assert.ok(meta.commercialUsage === 'corporation' || meta.licenseName === 'CC_BY');
      assert.deepEqual(await describeAvatar(bytes), {
        meta,
        bones: HUMAN_BONES,
        smiles: ['0,0.5 of 1,2 in 0,1,0'],
        hidden: ['Hair'],
        ...expected,
      });
      const { json, viewBytes } = openGlb(bytes);
      assert.deepEqual(viewBytes(json.images[thumbnail(json)].bufferView), await png([1, 2, 3]));
      assert.deepEqual(await validatorErrors(bytes), []);
      return report;
    }

    it('keeps its bones, expressions, springs, first-person flags, MToon and licence', async () => {
      const report = await assertSameAvatar({ 'avatar.VRM': (await make()).glb() }, 'avatar.combined.vrm');
      assert.deepEqual([report.drawsBefore, report.drawsAfter], [8, drawsAfter]);
    });

    it('stays the same avatar when an outfit is listed before it', async () => {
      const outfit = new Raw();
      const hips = outfit.node('hips', { translation: [0, 0.25, 0] });
      const skin = outfit.add('skins', { joints: [hips, outfit.node('spine', { translation: [0, 0.25, 0] }, hips)] });
      outfit.part('Apron', {
        skin,
        primitives: [outfit.skinned(1, { material: outfit.colour('Apron', [1, 1, 0, 1]) })],
      });
      const report = await assertSameAvatar(
        { 'apron.glb': outfit.glb(), 'avatar.VRM': (await make()).glb() },
        'apron.combined.vrm',
      );
      assert.equal(report.drawsBefore, 9);
    });

    it('is not joined with another avatar', async () => {
      const bytes = (await make()).glb();
      await assertRefused(
        combineGiven({ 'a.vrm': bytes, 'b.vrm': bytes }, {}, ['a.vrm', 'b.vrm']),
        'b.vrm: it is a VRM avatar, and so is a.vrm. One model can be only one avatar.',
      );
    });
  });
}
