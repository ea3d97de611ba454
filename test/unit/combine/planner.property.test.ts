import assert from 'node:assert/strict';
import fc from 'fast-check';
import { resolveOptions } from '../../../src/combine/options';
import { traceCurves } from '../../../src/combine/offers';
import { planModel, previewCombine } from '../../../src/combine/preview';
import { readModel } from '../../../src/gltf/read';
import { writeModel } from '../../../src/gltf/write';
import { factsOf, statedFacts } from './support/facts';
import { Fixture, seeded, times } from './support/fixture';
import { combineParts, glbOf } from './support/run';

/** A level in which every kind of merge has a price: shared and tiling textures, repeats, shared data, mixed formats. */
async function randomLevel(seed) {
  const f = new Fixture(seed);
  const { random } = f;
  const textures = await Promise.all(times(5, () => f.waves(random.pick([16, 64, 128]))));
  const materials = times(random.pick([4, 9, 40]), (i) => {
    const material = f.paint(`Material ${i}`).setRoughnessFactor(random.pick([0.5, random.between(0, 1)]));
    if (random.chance(0.6)) material.setBaseColorTexture(random.pick(textures));
    if (random.chance(0.2)) material.setOcclusionTexture(random.pick(textures));
    return material.setDoubleSided(random.chance(0.2));
  });
  const primitive = () => {
    const material = random.pick(materials);
    if (random.chance(0.3)) return f.sheet(material, random.pick([2, 6, 12]));
    const reach = random.pick([0.3, 1, 1, 2, 6]);
    return f.patch(material, {
      uv: [0, 0, reach, reach],
      normals: random.chance(0.9),
      colours: random.pick([0, 0, 4]),
    });
  };
  const meshes = times(materials.length + 3, () => f.mesh(...times(random.pick([1, 1, 2]), primitive)));
  const recoloured = times(2, () =>
    f.mesh(random.pick(meshes).listPrimitives()[0].clone().setMaterial(random.pick(materials))),
  );
  const door = f.node('Door');
  f.spin('Open', door);
  for (const [i, mesh] of [...meshes, ...recoloured].entries()) {
    for (let use = random.pick([1, 1, 1, 2, 5]); use > 0; use--) {
      f.node(`Part ${i}.${use}`, mesh, { ...f.randomPlace(), parent: random.chance(0.15) ? door : f.scene });
    }
  }
  if (random.chance(0.5))
    times(3, (i) => f.morph(f.node(`Flag ${i}`, f.sheet(random.pick(materials), 3)), [`Wave ${i}`]));
  return glbOf(f);
}

const open = (bytes) => readModel('level.glb', Uint8Array.from(bytes), assert.fail);
const planOf = async (bytes, options) => previewCombine(await open(bytes), resolveOptions(options));

/** Budgets from the source's cost to what every merge takes. */
async function ladders(bytes, steps) {
  const { before, after } = await planOf(bytes, { textureBudget: 'none', geometryBudget: 'none' });
  const ladder = (key) =>
    times(steps + 1, (i) => `${Math.ceil(before[key] + (Math.max(0, after[key] - before[key]) * i) / steps)}B`);
  return { textureBudget: ladder('textureBytes'), geometryBudget: ladder('geometryBytes') };
}

/** The same model, with its nodes, primitives, materials and images listed in another order. */
async function shuffled(bytes, random) {
  const model = await open(bytes);
  const { json } = model;
  const reorder = (name) => {
    const order = random.shuffle([...json[name].keys()]);
    json[name] = order.map((index) => json[name][index]);
    return (index) => order.indexOf(index);
  };
  const [materialAt, imageAt] = ['materials', 'images'].map(reorder);
  for (const texture of json.textures) texture.source = imageAt(texture.source);
  for (const mesh of json.meshes) {
    mesh.primitives = random.shuffle(mesh.primitives).map((own) => ({ ...own, material: materialAt(own.material) }));
  }
  for (const node of json.nodes) node.children &&= random.shuffle(node.children);
  json.scenes[0].nodes = random.shuffle(json.scenes[0].nodes);
  return Buffer.concat(writeModel(model, 'level.glb')[0].chunks);
}

function forAnyLevel(name, runs, check) {
  it(name, () =>
    fc.assert(
      fc.asyncProperty(fc.noShrink(fc.nat()), async (seed) => check(await randomLevel(seed), seeded(seed))),
      { seed: Number(process.env.ONEDRAW_SEED ?? 11), numRuns: Number(process.env.ONEDRAW_RUNS ?? runs) },
    ),
  ).timeout(0);
}

describe('any plan', () => {
  forAnyLevel('keeps to its budgets, and has no more draws where either is larger', 6, async (bytes) => {
    const { textureBudget: rows, geometryBudget: columns } = await ladders(bytes, 4);
    const draws = rows.map(() => []);
    for (const [row, textureBudget] of rows.entries()) {
      for (const [column, geometryBudget] of columns.entries()) {
        const { drawsAfter, after } = await planOf(bytes, { textureBudget, geometryBudget });
        assert.ok(after.textureBytes <= parseInt(textureBudget) && after.geometryBytes <= parseInt(geometryBudget));
        const smaller = [draws[row - 1]?.[column], draws[row][column - 1]].filter(Boolean);
        assert.ok(drawsAfter <= Math.min(...smaller), `${drawsAfter} draws after ${JSON.stringify(draws)}`);
        draws[row][column] = drawsAfter;
      }
    }
    assert.ok(draws[4][4] < draws[0][0]);
  });

  forAnyLevel('has the same draws whatever the order of the file', 10, async (bytes, random) => {
    const { textureBudget, geometryBudget } = await ladders(bytes, 3);
    const other = await shuffled(bytes, random);
    for (const options of [
      {},
      { textureBudget: random.pick(textureBudget), geometryBudget: random.pick(geometryBudget) },
    ]) {
      assert.equal((await planOf(other, options)).drawsAfter, (await planOf(bytes, options)).drawsAfter);
    }
  });

  forAnyLevel('states the draws, triangles and bytes of its file, in every codec', 6, async (bytes, random) => {
    const { textureBudget, geometryBudget } = await ladders(bytes, 3);
    for (const compression of ['source', 'none', 'meshopt', 'draco']) {
      const options = {
        compression,
        textureBudget: random.pick(textureBudget),
        geometryBudget: random.pick(geometryBudget),
        repeats: random.pick(['auto', 'instance']),
        target: random.pick(['unity', 'web']),
        keep: ['Part 1.*', `Part ${random.pick([2, 3, 4])}.1`],
      };
      const { plan, doc, lost } = await combineParts([{ bytes, name: 'level.glb' }], options);
      assert.deepEqual(statedFacts(plan), factsOf(doc));
      const isWelded = lost.some((sentence) => sentence.includes("Draco's encoder"));
      if (!isWelded) assert.deepEqual(statedFacts(await planOf(bytes, options)), factsOf(doc));
      assert.ok(plan.trianglesAfter - plan.trianglesBefore <= 5000 * (plan.drawsBefore - plan.drawsAfter));
    }
  });

  forAnyLevel('gives the draws that its offers and curves promise, and a reason for all but one', 4, async (bytes) => {
    const { textureBudget, geometryBudget } = await ladders(bytes, 3);
    const options = { textureBudget: textureBudget[1], geometryBudget: geometryBudget[2] };
    const { offers, batches } = await planOf(bytes, options);
    assert.equal(batches.filter(({ reason }) => !reason).length, 1);
    const curves = traceCurves(await planModel(await open(bytes), resolveOptions(options)));
    const promises = [
      ...offers.map((offer) => [offer.options, offer.drawsAfter]),
      ...curves.flatMap(({ budget, points }) =>
        points.slice(-3).map(({ setting, draws }) => [{ [budget]: setting }, draws]),
      ),
    ];
    for (const [changes, draws] of promises)
      assert.equal((await planOf(bytes, { ...options, ...changes })).drawsAfter, draws);
  });
});
