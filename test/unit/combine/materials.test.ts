import assert from 'node:assert/strict';
import {
  KHRMaterialsClearcoat,
  KHRMaterialsTransmission,
  KHRMaterialsVariants,
  KHRMaterialsVolume,
} from '@gltf-transform/extensions';
import { Fixture } from './support/fixture';
import { combineFaithfully } from './support/run';

/** Two parts that are plain by default, and take `swapped` in the variant "Other". */
function varying(f, swapped, traits = [{}, {}], place = {}) {
  const variants = f.doc.createExtension(KHRMaterialsVariants);
  const [other, plain] = [variants.createVariant('Other'), f.paint()];
  for (const own of traits) {
    const mappings = variants
      .createMappingList()
      .addMapping(variants.createMapping().setMaterial(swapped).addVariant(other));
    f.node('Part', f.patch(plain, own).setExtension(variants.extensionName, mappings), {
      ...f.randomPlace(),
      ...place,
    });
  }
  return combineFaithfully(f, {}, { poses: [{}, { variant: 'Other' }] });
}

describe('what only a variant needs', () => {
  it('keeps the scale that its thickness depends on', async () => {
    const f = new Fixture();
    const glass = f
      .paint()
      .setExtension(
        'KHR_materials_transmission',
        f.doc.createExtension(KHRMaterialsTransmission).createTransmission().setTransmissionFactor(1),
      )
      .setExtension(
        'KHR_materials_volume',
        f.doc.createExtension(KHRMaterialsVolume).createVolume().setThicknessFactor(1),
      );
    assert.deepEqual((await varying(f, glass, undefined, { scale: [3, 3, 3] })).reasons, ['volume']);
  });

  it('keeps the order of its blended surfaces', async () => {
    const f = new Fixture();
    assert.deepEqual((await varying(f, f.paint('', [1, 0, 0, 0.7]).setAlphaMode('BLEND'))).reasons, ['order']);
  });

  it('keeps the tangents of its normal map', async () => {
    const f = new Fixture();
    const { json } = await varying(f, f.paint().setNormalTexture(await f.normalMap(16)), [{ tangents: true }, {}]);
    assert.equal(json.meshes.filter(({ primitives }) => primitives[0].attributes.TANGENT !== undefined).length, 1);
  });
});

describe('a clearcoat normal map', () => {
  const coated = (f, normals) =>
    f
      .paint()
      .setExtension(
        'KHR_materials_clearcoat',
        f.doc
          .createExtension(KHRMaterialsClearcoat)
          .createClearcoat()
          .setClearcoatFactor(1)
          .setClearcoatNormalTexture(normals),
      );

  it('is left off a batch that shares its atlas and has no tangents', async () => {
    const f = new Fixture();
    const smooth = coated(f, null);
    f.node('Hood', f.patch(coated(f, await f.normalMap(16)), { tangents: true }));
    f.node('Roof', f.patch(smooth));
    f.spin('Open', f.node('Door', f.mesh(f.patch(smooth), f.patch(f.paint()))));
    const { node } = await combineFaithfully(f, { target: 'web' });
    const normalsOf = (name) =>
      !!node(name)
        .getMesh()
        .listPrimitives()[0]
        .getMaterial()
        .getExtension('KHR_materials_clearcoat')
        .getClearcoatNormalTexture();
    assert.deepEqual([normalsOf('Combined'), normalsOf('Door')], [true, false]);
  });

  it('keeps the flat normal map that gives it a tangent space', async () => {
    const f = new Fixture();
    f.node(
      'Hood',
      f.patch(coated(f, await f.normalMap(16)).setNormalTexture(await f.image(4, 4, () => [128, 128, 255]))),
    );
    f.node('Roof', f.patch(f.paint()));
    assert.deepEqual((await combineFaithfully(f)).reasons, ['texture']);
  });
});
