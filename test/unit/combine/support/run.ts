// Combines documents, reads the result back, and compares what the two show.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { Logger, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import validator from 'gltf-validator';
import { MeshoptDecoder, MeshoptEncoder } from 'meshoptimizer';
import { Vector3 } from 'three';
import { combineModel } from '../../../../src/combine/combine';
import { resolveOptions } from '../../../../src/combine/options';
import { prepareModel } from '../../../../src/combine/join/prepare';
import { readModel } from '../../../../src/gltf/read';
import { facesOf } from './pose';
import { decodeTextures } from './sample';
import { shade } from './shade';

let io;

export async function openIo() {
  return (io ??= new NodeIO()
    .setLogger(new Logger(Logger.Verbosity.ERROR))
    .registerExtensions(ALL_EXTENSIONS)
    .registerDependencies({
      'draco3d.decoder': await draco.createDecoderModule(),
      'draco3d.encoder': await draco.createEncoderModule(),
      'meshopt.decoder': MeshoptDecoder,
      'meshopt.encoder': MeshoptEncoder,
    }));
}

export async function readBack(bytes) {
  const doc = await (await openIo()).readBinary(Uint8Array.from(bytes));
  await decodeTextures(doc);
  return doc;
}

export const glbOf = async (fixture) => (await openIo()).writeBinary(fixture.doc);

/** Each input is `{ fixture, name, bone }`. The result must be valid glTF, with as many draws as the plan said. */
export async function combineParts(inputs, { selection, ...given } = {}) {
  const options = resolveOptions(given);
  const sources = await Promise.all(inputs.map(({ fixture, bytes }) => bytes ?? glbOf(fixture)));
  const parts = await Promise.all(
    inputs.map(async ({ name, fixture, bytes, ...rules }, i) => ({
      ...rules,
      model: await readModel(name, Uint8Array.from(sources[i]), assert.fail),
    })),
  );
  const { model, rigs } = await prepareModel(parts, options);
  const { files, ...report } = await combineModel(model, options, {
    fileName: 'model.combined.glb',
    evenWithoutGain: true,
    selection,
  });
  const bytes = Buffer.concat(files[0].chunks);
  const { issues } = await validator.validateBytes(new Uint8Array(bytes));
  assert.deepEqual(
    issues.messages.filter(({ severity }) => severity === 0).map(({ code, pointer }) => `${code} ${pointer}`),
    [],
  );
  const doc = await readBack(bytes);
  let draws = 0;
  doc
    .getRoot()
    .getDefaultScene()
    .traverse((node) => (draws += node.getMesh()?.listPrimitives().length ?? 0));
  assert.equal(report.plan.drawsAfter, draws);
  return {
    ...report,
    rigs,
    doc,
    draws,
    bytes,
    files,
    json: JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12))),
    source: await readBack(sources[0]),
    reasons: report.plan.batches.flatMap(({ reason }) => reason?.code ?? []).sort(),
    node: (name) =>
      doc
        .getRoot()
        .listNodes()
        .find((node) => node.getName() === name),
  };
}

const POINTS = [
  [0.31, 0.33, 0.36],
  [0.94, 0.02, 0.04],
  [0.03, 0.95, 0.02],
  [0.013, 0.41, 0.577],
];

function assertSameShade({ coverage, ...was }, is, tolerance, where) {
  if (Math.abs(coverage) > 0.1)
    assert.equal(is.coverage >= 0, coverage >= 0, `coverage of ${where} went from ${coverage} to ${is.coverage}`);
  for (const [input, values] of Object.entries(was)) {
    // A flat normal map without tangents leaves the normal as it is, which `tilt` shows.
    if (!values || (input === 'bumpedNormal' && !is.bumpedNormal)) continue;
    const allowed = tolerance * Math.max(1, ...values) * (/normal|tilt|emissive/i.test(input) ? 2 : 1);
    assert.ok(
      is[input] && values.every((value, c) => Math.abs(value - is[input][c]) <= allowed),
      `${input} of ${where} went from ${values} to ${is[input]}`,
    );
  }
}

const survivesImport = (face) =>
  POINTS.every((weights) => isDeepStrictEqual(shade(face, weights), shade(face, weights, { weak: true })));

/**
 * Every visible point of `before` is in `after`, facing the same way and shaded the same; and `after` has no more surface.
 * `views` says for a face whether to shade it as weak importers do. `only` is the name of the one node to check.
 */
export function assertSameLook(
  before,
  after,
  { poses = [{}], distance = 2e-4, tolerance = 0.012, mostFaces = 200, pixel = 0, only, views = () => [false] } = {},
) {
  for (const pose of poses) {
    const [expected, actual] = [facesOf(before, pose), facesOf(after, pose)];
    const areaOf = (faces) => faces.reduce((sum, { triangle }) => sum + triangle.getArea(), 0);
    assert.ok(expected.length > 0);
    assert.ok(
      Math.abs(areaOf(actual) / areaOf(expected) - 1) < 10 * distance,
      `the area went from ${areaOf(expected)} to ${areaOf(actual)}`,
    );
    for (const face of expected.filter((_, i) => i % Math.ceil(expected.length / mostFaces) === 0)) {
      if (only && face.node.getName() !== only) continue;
      const weaknesses = views(face);
      for (const weights of POINTS) {
        const point = face.corners.reduce(
          (sum, { position }, k) => sum.addScaledVector(position, weights[k]),
          new Vector3(),
        );
        const where = `${face.node.getName()} at ${weights} in ${JSON.stringify(pose)}`;
        let [match, nearest] = [undefined, distance];
        for (const candidate of actual) {
          const gap =
            candidate.facing.dot(face.facing) > 0.99
              ? candidate.triangle.closestPointToPoint(point, new Vector3()).distanceTo(point)
              : Infinity;
          if (gap < nearest) [match, nearest] = [candidate, gap];
        }
        assert.ok(match, `no surface for ${where}`);
        const there = match.triangle.getBarycoord(point, new Vector3()).toArray();
        for (const weak of weaknesses)
          assertSameShade(
            shade(face, weights, { pixel, weak }),
            shade(match, there, { pixel, weak }),
            tolerance,
            `${where}${weak ? ', in weak importers,' : ''}`,
          );
      }
    }
  }
}

/** Combines one fixture, and checks that it looks the same: for a portable target, wherever the source looked right. */
export async function combineFaithfully(fixture, options = {}, check = {}) {
  const result = await combineParts([{ fixture, name: 'model.glb' }], options);
  // The weakest importers do not open a file that requires an extension.
  const isPortable = options.target !== 'web' && !result.json.extensionsRequired;
  const views = (face) => (isPortable && survivesImport(face) ? [false, true] : [false]);
  assertSameLook(result.source, result.doc, { views, ...check });
  return result;
}

export const playing = (clip, moments = [0.37, 1.61]) => [{}, ...moments.map((time) => ({ clip, time }))];
