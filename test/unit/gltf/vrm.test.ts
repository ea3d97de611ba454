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
    terms: {
      given: { authors: ['Tailor'], commercialUsage: 'personalProfit', allowRedistribution: true },
      joined: { authors: ['Test', 'Tailor'], commercialUsage: 'personalProfit', allowRedistribution: undefined },
    },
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
    terms: {
      given: {
        author: 'Tailor',
        licenseName: 'CC_BY_NC',
        commercialUssageName: undefined,
        allowedUserName: 'Everyone',
      },
      joined: {
        author: 'Test, Tailor',
        licenseName: 'CC_BY_NC',
        commercialUssageName: 'Disallow',
        allowedUserName: undefined,
      },
    },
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

for (const { version, make, terms, thumbnail, expected } of VERSIONS) {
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
      assert.deepEqual([report.drawsBefore, report.drawsAfter], [8, 3]);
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

    it('takes a garment with its springs, under the strictest terms of both', async () => {
      const [avatar, garment] = [await make(), await make()];
      const { VRM, VRMC_vrm: vrm } = garment.json.extensions;
      if (VRM) VRM.blendShapeMaster = undefined;
      else vrm.expressions = undefined;
      Object.assign((VRM ?? vrm).meta, terms.given);
      garment.json.nodes.find(({ name }) => name === 'Face').name = 'Veil';
      // The garment's own tail has the name of the avatar's, in another place.
      garment.json.nodes.find(({ name }) => name === 'tail').translation = [0.5, 0, 0];
      garment.json.nodes.find(({ name }) => name === 'hips').name = 'J_Bip_C_Hips';

      const workspace = memoryWorkspace({ 'a.vrm': garment.glb(), 'b.vrm': avatar.glb() });
      const { written, credits, notes } = await combineFiles(
        workspace,
        { inputs: [at('a.vrm').href, at('b.vrm').href] },
        {},
      );
      const bytes = workspace.files.get(written[0]);
      const { meta, humanoid, springBoneManager } = await loadVrm(bytes);
      assert.deepEqual(meta, { ...meta, ...terms.joined });
      assert.deepEqual(
        credits.map(({ file, authors }) => [file, ...authors]),
        [
          ['a.vrm', 'Tailor'],
          ['b.vrm', 'Test'],
        ],
      );
      assert.match(notes.join(), /strictest terms of its inputs: .*commercialUs\w+ is now/);
      const tails = [...springBoneManager.joints].filter(({ bone }) => bone.parent === humanoid.getRawBoneNode('head'));
      assert.deepEqual(
        tails.map(({ bone, colliderGroups }) => [bone.position.x, colliderGroups[0].colliders[0].parent.name]).sort(),
        [
          [0, 'spine'],
          [0.5, 'spine'],
        ],
      );
      assert.notEqual(tails[0].colliderGroups[0], tails[1].colliderGroups[0]);
      assert.deepEqual([humanoid.getRawBoneNode('hips').name, await validatorErrors(bytes)], ['hips', []]);
    });

    it('is not named .vrm once its extension is dropped', async () => {
      const workspace = memoryWorkspace({ 'a.vrm': (await make()).glb() });
      const job = { inputs: [at('a.vrm').href], options: { dropExtension: ['VRM', 'VRMC_vrm'] } };
      assert.equal((await combineFiles(workspace, job, {})).written[0], at('a.combined.glb').href);
      await assertRefused(
        combineFiles(workspace, { ...job, output: at('b.vrm').href }, {}),
        'b.vrm: without its VRM extension the result is no avatar. Name it .glb.',
      );
    });
  });
}

describe('avatars of both VRM versions', () => {
  it('are not joined', async () => {
    await assertRefused(
      combineGiven({ 'a.vrm': (await vrm1()).glb(), 'b.vrm': (await vrm0()).glb() }, {}, ['a.vrm', 'b.vrm']),
      /b\.vrm: it is VRM 0\.x, and a\.vrm is VRM 1\.0/,
    );
  });
});
