// `combineFaithfully` checks each result for a portable target in a renderer with the importers' shortcomings too.
import assert from 'node:assert/strict';
import {
  EXTMeshoptCompression,
  KHRMaterialsClearcoat,
  KHRMaterialsEmissiveStrength,
  KHRMaterialsTransmission,
} from '@gltf-transform/extensions';
import { importNotes } from '../../../src/combine/notes';
import { extendClipName } from '../../../src/gltf/name-hints';
import { takesOf } from '../../../src/report/targets';
import { CLAMP, Fixture, MIRROR } from './support/fixture';
import { assertSameLook, combineFaithfully, combineParts } from './support/run';

const extend = (material, extension) => material.setExtension(extension.extensionName, extension);
const glowing = (f, strength) =>
  extend(
    f.paint().setEmissiveFactor([1, 0.5, 0.2]),
    f.doc.createExtension(KHRMaterialsEmissiveStrength).createEmissiveStrength().setEmissiveStrength(strength),
  );
const masked = async (f, cutoff) =>
  f
    .paint()
    .setBaseColorTexture(await f.waves(32, 32, { channels: 4, swing: 120 }))
    .setAlphaMode('MASK')
    .setAlphaCutoff(cutoff);

async function pair(make, values, patch = {}) {
  const f = new Fixture();
  for (const value of values) f.node(`Part ${value}`, f.patch(await make(f, value), patch), f.randomPlace());
  return f;
}

const WEB_ONLY = {
  'emissive strengths': [glowing, [1, 8]],
  opacities: [(f, alpha) => f.paint('', [1, 1, 1, alpha]).setAlphaMode('BLEND'), [0.1, 0.2]],
  'cut-offs': [masked, [0.3, 0.5]],
  'transmission factors': [
    (f, factor) =>
      extend(
        f.paint('', [1, 1, 1, 1]),
        f.doc.createExtension(KHRMaterialsTransmission).createTransmission().setTransmissionFactor(factor),
      ),
    [0.9, 1],
  ],
  'clearcoat factors': [
    (f, factor) =>
      extend(f.paint(), f.doc.createExtension(KHRMaterialsClearcoat).createClearcoat().setClearcoatFactor(factor)),
    [0.2, 1],
  ],
};

describe('a portable result', () => {
  for (const [name, [make, values]] of Object.entries(WEB_ONLY)) {
    it(`keeps ${name} in factors, which the web has in texels`, async () => {
      const f = await pair(make, values);
      const portable = await combineFaithfully(f, { target: 'godot' });
      assert.match(portable.plan.batches[1].reason.message, /which only --target web puts in a texture/);
      const web = await combineFaithfully(f, { target: 'web' });
      assert.equal(web.draws, 1);
      assert.throws(() => assertSameLook(web.source, web.doc, { views: () => [true] }), /in weak importers/);
    });
  }

  it('keeps normal scales in factors', async () => {
    const f = await pair(
      async (own, scale) =>
        own
          .paint()
          .setNormalTexture(await own.normalMap(16))
          .setNormalScale(scale),
      [0.4, 2],
      { tangents: true },
    );
    assert.deepEqual(
      [(await combineFaithfully(f)).draws, (await combineFaithfully(f, { target: 'web' })).draws],
      [2, 1],
    );
  });

  it('has a dim glow in its texels, under a white factor', async () => {
    const { draws, json } = await combineFaithfully(
      await pair((f, glow) => f.paint().setEmissiveFactor([glow, 0.1, 0]), [0.05, 0.2]),
    );
    assert.deepEqual([draws, json.materials[0].emissiveFactor], [1, [1, 1, 1]]);
  });

  it('keeps the opacity that panes share in its factor', async () => {
    const { draws, json } = await combineFaithfully(
      await pair((f, red) => f.paint('', [red, 1, 1, 0.2]).setAlphaMode('BLEND'), [0.8, 1]),
    );
    assert.deepEqual([draws, json.materials[0].pbrMetallicRoughness.baseColorFactor[3]], [1, 0.2]);
  });

  it('keeps each minification filter', async () => {
    const filtered = async (f, filter) => {
      const material = await f.textured('', 8);
      material.getBaseColorTextureInfo().setMinFilter(filter);
      return material;
    };
    assert.equal((await combineFaithfully(await pair(filtered, [9984, 9985, 9986, 9987, null]))).draws, 4);
  });

  it('has one sampler, so that a page of plain colours does not take the mipmaps of a normal map', async () => {
    const f = await pair(async (own) => own.paint().setNormalTexture(await own.normalMap(16)), [0], { tangents: true });
    f.node('Plain', f.patch(f.paint()));
    const { draws, json } = await combineFaithfully(f);
    assert.deepEqual([draws, json.samplers], [1, [{ wrapS: CLAMP, wrapT: CLAMP }]]);
  });

  for (const wrap of [CLAMP, MIRROR]) {
    it(`needs no second UV set for a map that wraps otherwise (${wrap})`, async () => {
      const twoWraps = async (f) => {
        const material = (await f.textured('', 16)).setOcclusionTexture(await f.waves(16, 16, { swing: 10 }));
        material.getOcclusionTextureInfo().setWrapS(wrap).setWrapT(wrap);
        return material;
      };
      const { draws, json } = await combineFaithfully(await pair(twoWraps, [0, 1], { uv: [-1.5, 2, 1.5, 3.5] }));
      assert.deepEqual([draws, json.meshes[0].primitives[0].attributes.TEXCOORD_1], [1, undefined]);
    });
  }

  it('has float UVs and no vertex tints in an avatar, whatever the target', async () => {
    const f = await pair((own) => own.paint(), [0, 1]);
    const uvType = ({ json }) => json.accessors[json.meshes[0].primitives[0].attributes.TEXCOORD_0].componentType;
    assert.deepEqual(
      [uvType(await combineFaithfully(f)), uvType(await combineFaithfully(f, { target: 'web' }))],
      [5126, 5123],
    );
    assert.deepEqual([takesOf('web', true).shortUvs, takesOf('web', true).vertexTints], [false, false]);
  });

  it('leaves a material whose name Godot reads', async () => {
    const f = await pair((own, name) => own.paint(name), ['Leaves-vcol', 'Bark', 'Moss']);
    const names = async (target) => (await combineFaithfully(f, { target })).json.materials.map(({ name }) => name);
    assert.deepEqual([await names('godot'), await names('web')], [['Leaves-vcol', 'Atlas'], ['Atlas']]);
  });

  it("keeps a clip's hint at the end of its name", () => {
    assert.deepEqual(
      ['Run-loop', 'Jump'].map((name) => extendClipName(name, '_2')),
      ['Run_2-loop', 'Jump_2'],
    );
  });

  it('never requires meshopt where its source had a fallback', async () => {
    const f = await pair((own) => own.paint(), [0, 1]);
    f.doc.createExtension(EXTMeshoptCompression).setRequired(false);
    const { json, lost } = await combineFaithfully(f);
    assert.equal(json.extensionsRequired, undefined);
    assert.match(lost.join(), /meshopt compression, which was optional/);
  });

  it("names Unity's import settings for the images of a .gltf", () => {
    const notes = (target, name, width) => importNotes(takesOf(target, false), [{ width, height: 2048 }], name);
    assert.match(notes('unity', 'a.gltf', 2112)[0], /set Max Size to 4096 and Non-Power of 2 to None/);
    assert.deepEqual(
      [notes('unity', 'a.gltf', 1024), notes('unity', 'a.glb', 2112), notes('web', 'a.gltf', 2112)],
      [[], [], []],
    );
  });
});

describe('repeated meshes past the budget', () => {
  const combine = (target, repeats) => {
    const f = new Fixture();
    const tree = f.mesh(f.sheet(f.paint(), 20));
    for (let i = 0; i < 12; i++) f.node(`Tree ${i}`, tree, f.randomPlace());
    return combineParts([{ fixture: f, name: 'forest.glb' }], { target, repeats, geometryBudget: '32KiB' });
  };

  it('are instanced for the web, offered so for Unity, and never for Godot', async () => {
    const [web, unity, godot] = [await combine('web'), await combine('unity'), await combine('godot')];
    assert.deepEqual([web.draws, web.json.extensionsUsed], [1, ['EXT_mesh_gpu_instancing']]);
    assertSameLook(web.source, web.doc, { mostFaces: 12 });
    const offersInstances = ({ plan }) => plan.offers.some(({ flags }) => flags === '--repeats instance');
    assert.deepEqual([offersInstances(unity), offersInstances(godot)], [true, false]);
  });

  it('come with a note where the user asks for what Godot refuses', async () => {
    assert.match((await combine('godot', 'instance')).plan.notes[0], /Godot do not read GPU instances/);
  });
});

describe('a result for the web', () => {
  it("gives one material's normal map a page of its own size", async () => {
    const f = await pair((own) => own.textured('', 128), [0, 1, 2, 3, 4], { tangents: true });
    f.node('Bumpy', f.patch((await f.textured('', 128)).setNormalTexture(await f.normalMap(128)), { tangents: true }));
    const shareOfNormals = async (target) => {
      const [colour, normal] = (await combineFaithfully(f, { target })).plan.pages.map(
        ({ width, height }) => width * height,
      );
      return normal / colour;
    };
    assert.equal(await shareOfNormals('unity'), 1);
    assert.ok((await shareOfNormals('web')) < 0.25);
  });
});
