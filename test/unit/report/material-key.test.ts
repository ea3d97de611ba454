import assert from 'node:assert/strict';
import { imageIdentity, materialKey } from '../../../src/scene/likeness';
import { Sketch } from './fixtures';

async function areEqual(make: (sketch: Sketch) => object[]) {
  const sketch = new Sketch();
  make(sketch).forEach((properties, i) => sketch.material(`Material ${i}`, properties));
  const model = await sketch.model();
  return materialKey(model, 0) === materialKey(model, 1);
}

const EQUAL: Record<string, (sketch: Sketch) => object[]> = {
  'spelt-out defaults': () => [
    {},
    {
      alphaMode: 'OPAQUE',
      doubleSided: false,
      emissiveFactor: [0, 0, 0],
      pbrMetallicRoughness: { metallicFactor: 1 },
      extras: {},
    },
  ],
  'the order of keys': () => [{ extras: { a: 1, b: 2 } }, { extras: { b: 2, a: 1 } }],
  'a cutoff that nothing reads': () => [{}, { alphaCutoff: 0.1 }],
  'copies of an image and a sampler': (s) => [
    { normalTexture: s.texture() },
    { normalTexture: { ...s.texture({ sampler: { name: 'S', wrapS: 10497 } }), scale: 1, texCoord: 0 } },
  ],
};

const DIFFERENT: Record<string, (sketch: Sketch) => object[]> = {
  'image bytes': (s) => [{ normalTexture: s.texture() }, { normalTexture: s.texture({ tag: 1 }) }],
  'wrap modes': (s) => [{ normalTexture: s.texture() }, { normalTexture: s.texture({ sampler: { wrapS: 33071 } }) }],
  'texture transforms': (s) => [
    { normalTexture: s.texture() },
    { normalTexture: { ...s.texture(), extensions: { KHR_texture_transform: { scale: [2, 2] } } } },
  ],
  cutoffs: () => [{ alphaMode: 'MASK' }, { alphaMode: 'MASK', alphaCutoff: 0.1 }],
  extras: () => [{}, { extras: { surface: 'ice' } }],
  'unknown extensions': () => [{}, { extensions: { ACME_glow: {} } }],
  'being animated': (s) => {
    s.animate({ path: 'pointer', extensions: { KHR_animation_pointer: { pointer: '/materials/1/emissiveFactor' } } });
    return [{}, {}];
  },
};

describe('material keys', () => {
  for (const [name, make] of Object.entries(EQUAL))
    it(`ignore ${name}`, async () => assert.equal(await areEqual(make), true));
  for (const [name, make] of Object.entries(DIFFERENT))
    it(`differ by ${name}`, async () => assert.equal(await areEqual(make), false));

  it('map each image to the first with its bytes, and a missing one to itself', async () => {
    const sketch = new Sketch();
    for (const tag of [2, 1, 2, 1, 2]) sketch.texture({ tag });
    sketch.json.images.push({ uri: 'a.png' }, { uri: 'b.png' });
    assert.deepEqual(imageIdentity(await sketch.model()), [0, 1, 0, 1, 0, 5, 6]);
  });
});
