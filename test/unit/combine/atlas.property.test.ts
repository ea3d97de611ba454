import assert from 'node:assert/strict';
import {
  KHRMaterialsClearcoat,
  KHRMaterialsEmissiveStrength,
  KHRMaterialsIridescence,
  KHRMaterialsSheen,
  KHRMaterialsSpecular,
  KHRTextureTransform,
} from '@gltf-transform/extensions';
import fc from 'fast-check';
import { CLAMP, Fixture, MIRROR, REPEAT, times } from './support/fixture';
import { combineFaithfully } from './support/run';

/** Random materials, samplers, texture transforms and UVs. */
async function randomScene(seed) {
  const f = new Fixture(seed);
  const { random, doc } = f;
  const textures = await Promise.all(
    times(5, () => f.waves(random.pick([24, 32, 64]), random.pick([32, 48, 64]), { channels: random.pick([3, 4]) })),
  );
  const normalMaps = await Promise.all(times(2, () => f.normalMap(random.pick([32, 64]))));
  const hasTangents = random.chance(0.7);
  const randomMapping = () => ({
    texCoord: random.chance(0.15) ? 1 : 0,
    wrap: times(2, () => random.pick([REPEAT, REPEAT, CLAMP, MIRROR])),
    transform: random.chance(0.3) && {
      offset: random.vector(2, -2, 2),
      scale: random.vector(2, 0.3, 2),
      rotation: random.pick([0, random.between(-3, 3)]),
    },
  });
  const randomMaterial = (name) => {
    const usual = randomMapping();
    const maybeTexture = (owner, slot, choices = textures) => {
      if (random.chance(0.6)) return owner;
      const { texCoord, wrap, transform } = random.chance(0.9) ? usual : randomMapping();
      owner[`set${slot}Texture`](random.pick(choices));
      const info = owner[`get${slot}TextureInfo`]().setTexCoord(texCoord).setWrapS(wrap[0]).setWrapT(wrap[1]);
      const extension =
        transform &&
        doc
          .createExtension(KHRTextureTransform)
          .createTransform()
          .setOffset(transform.offset)
          .setScale(transform.scale)
          .setRotation(transform.rotation);
      if (extension) info.setExtension('KHR_texture_transform', extension);
      return owner;
    };
    const share = () => random.pick([0, 1, random.between(0, 1)]);
    const material = doc
      .createMaterial(name)
      .setBaseColorFactor(random.vector(4, 0.3, 1))
      .setMetallicFactor(share())
      .setRoughnessFactor(share())
      .setEmissiveFactor(random.chance(0.4) ? random.vector(3, 0, 1) : [0, 0, 0])
      .setNormalScale(random.pick([1, 0.5, 2]))
      .setOcclusionStrength(share())
      .setAlphaMode(random.pick(['OPAQUE', 'OPAQUE', 'MASK']))
      .setAlphaCutoff(random.between(0.15, 0.6))
      .setDoubleSided(random.chance(0.2));
    for (const slot of ['BaseColor', 'MetallicRoughness', 'Occlusion', 'Emissive']) maybeTexture(material, slot);
    maybeTexture(material, 'Normal', normalMaps);
    const extensions = [
      () =>
        doc
          .createExtension(KHRMaterialsEmissiveStrength)
          .createEmissiveStrength()
          .setEmissiveStrength(random.between(0.5, 4)),
      () =>
        maybeTexture(
          maybeTexture(doc.createExtension(KHRMaterialsClearcoat).createClearcoat(), 'Clearcoat'),
          'ClearcoatRoughness',
        )
          .setClearcoatFactor(share())
          .setClearcoatRoughnessFactor(share()),
      () =>
        maybeTexture(maybeTexture(doc.createExtension(KHRMaterialsSheen).createSheen(), 'SheenColor'), 'SheenRoughness')
          .setSheenColorFactor(random.vector(3, 0, 1))
          .setSheenRoughnessFactor(share()),
      () =>
        maybeTexture(
          maybeTexture(doc.createExtension(KHRMaterialsSpecular).createSpecular(), 'Specular'),
          'SpecularColor',
        ).setSpecularFactor(share()),
      () =>
        maybeTexture(
          doc.createExtension(KHRMaterialsIridescence).createIridescence(),
          'Iridescence',
        ).setIridescenceFactor(share()),
    ];
    for (const extension of extensions.filter(() => random.chance(0.15)).map((make) => make()))
      material.setExtension(extension.extensionName, extension);
    return material;
  };
  const materials = times(random.pick([2, 3, 5]), (i) => randomMaterial(`Material ${i}`));
  const randomUv = () => {
    const [left, top] = random.chance(0.5) ? [0, 0] : random.vector(2, -3, 3);
    const reach = random.pick([0.3, 1, 1, 2.5, 7]);
    return [left, top, left + reach * random.between(0.5, 1), top + reach * random.between(0.5, 1)];
  };
  for (let i = 0; i < 7; i++) {
    const material = materials[i % materials.length];
    const samplesSecondSet = doc
      .getGraph()
      .listEdges()
      .some((edge) => edge.getChild().getTexCoord?.() === 1);
    const primitive = f.patch(material, {
      uv: randomUv(),
      uv2: samplesSecondSet && randomUv(),
      tangents: hasTangents,
      colours: random.pick([0, 0, 3, 4]),
    });
    f.node(`Part ${i} of ${material.getName()}`, primitive, {
      ...f.randomPlace(),
      scale: [random.pick([1, -1, 2]), 1, 1],
    });
  }
  return f;
}

describe('any atlas', () => {
  it('gives the same value in every slot, at points on every triangle', async () => {
    let [before, after] = [0, 0];
    await fc.assert(
      fc.asyncProperty(
        fc.noShrink(fc.nat()),
        fc.constantFrom({}, {}, { merge: false }, { powerOfTwo: true, padding: 3 }, { atlasSize: 256 }),
        fc.constantFrom('unity', 'web'),
        async (seed, options, target) => {
          const { plan } = await combineFaithfully(
            await randomScene(seed),
            { ...options, target },
            { tolerance: 0.025 },
          );
          if (options.merge === false || target !== 'web') return;
          before += plan.drawsBefore;
          after += plan.drawsAfter;
        },
      ),
      { seed: Number(process.env.ONEDRAW_SEED ?? 20), numRuns: Number(process.env.ONEDRAW_RUNS ?? 40) },
    );
    // Leaving everything apart would pass the check above.
    assert.ok(after < 0.4 * before, `${before} draws became ${after}`);
  }).timeout(0);
});
