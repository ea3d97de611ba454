import { decodeDraco } from '../../../gltf/draco';
import { mapValues } from '../../../gltf/geometry';
import { addNode, NO_NODE } from '../../../gltf/hierarchy';
import {
  type Animation,
  COLLECTIONS,
  extensionOf,
  type Gltf,
  INSTANCING,
  type Model,
  VARIANTS,
} from '../../../gltf/model';
import { writeModel } from '../../../gltf/write';
import { type Draw, readScene, type Scene } from '../../../scene/draws';
import { joinChunks } from '../../../util/bytes';
import { groupSome } from '../../../util/collections';
import type { DisplayExtras } from '../../protocol';
import { uniqueLabels } from '../labels';
import { variantNames } from '../variants';
import { bake, bakeable } from './bake';
import { compressLarge } from './compress';
import { copyMaterials } from './materials';
import { MeshWriter } from './meshes';
import { listPartNames } from './part-names';

const LIGHTS = 'KHR_lights_punctual';

function emptyDisplay({ name, json }: Model): Model {
  const collections = Object.fromEntries(COLLECTIONS.map((collection) => [collection, []]));
  const extensions = {
    [LIGHTS]: extensionOf(json, LIGHTS),
    [VARIANTS]: extensionOf(json, VARIANTS) && { variants: variantNames(json).map((name) => ({ name })) },
    // Writing puts the materials' shader settings here.
    VRM: extensionOf(json, 'VRM') && {},
  };
  const root = {
    ...collections,
    asset: { version: '2.0' },
    scenes: [{}],
    extensionsUsed: json.extensionsUsed?.slice(),
    extensions,
  };
  return { name, json: root as unknown as Gltf, buffers: [], missingImages: new Map(), fileBytes: 0 };
}

function visibleDraws(json: Gltf, { order, parents, draws }: Scene): Draw[] {
  const hidden = new Set<number>();
  for (const node of order)
    if (hidden.has(parents[node]) || extensionOf(json.nodes[node], 'KHR_node_visibility')?.visible === false)
      hidden.add(node);
  return draws.filter(({ node }) => !hidden.has(node));
}

/** Copies nodes as they are asked for, each with its ancestors. The others never reach the viewer. */
function nodeCopier(json: Gltf, { parents }: Scene, display: Gltf): (node: number) => number {
  const copies = new Map([[NO_NODE, NO_NODE]]);
  return (node) => {
    const missing: number[] = [];
    for (let above = node; !copies.has(above); above = parents[above]) missing.push(above);
    for (const index of missing.reverse()) {
      const { matrix, translation, rotation, scale } = json.nodes[index];
      const light = extensionOf(json.nodes[index], LIGHTS);
      copies.set(
        index,
        addNode(
          display,
          {
            matrix,
            translation,
            rotation,
            scale,
            extensions: light && { [LIGHTS]: light },
            extras: { source: index } satisfies DisplayExtras['node'],
          },
          copies.get(parents[index])!,
        ),
      );
    }
    return copies.get(node)!;
  };
}

/**
 * The shown scene as a GLB for the viewer: decoded, checked, without images, names or extras, and with small still meshes
 * joined. Its nodes' extras say which of the source's draws each mesh holds.
 */
export async function displayGlb(model: Model): Promise<Uint8Array<ArrayBuffer>> {
  const { json } = model;
  const display = emptyDisplay(model);
  await decodeDraco(model);
  copyMaterials(model, display);
  const scene = readScene(model);
  const draws = visibleDraws(json, scene);
  const writer = new MeshWriter(model, display);
  const copyNode = nodeCopier(json, scene, display.json);

  const baked = new Set(bakeable(json, draws));
  for (const batch of bake(model, [...baked])) {
    addNode(
      display.json,
      {
        mesh: writer.addBatch(batch),
        translation: batch.origin,
        extras: { ranges: batch.ranges } satisfies DisplayExtras['node'],
      },
      NO_NODE,
    );
  }

  const leaves = new Map<number, number>();
  for (const [node, own] of groupSome(draws, (draw) => (baked.has(draw) ? undefined : draw.node))) {
    const instances = extensionOf<{ attributes?: Record<string, number> }>(json.nodes[node], INSTANCING)?.attributes;
    const leaf = {
      mesh: writer.copyMesh(own),
      skin: own.find(({ skin }) => skin !== undefined)?.skin,
      weights: own[0].primitive.targets?.length ? json.nodes[node].weights : undefined,
      extensions: instances && {
        [INSTANCING]: { attributes: mapValues(instances, (index) => writer.copyAccessor(index)) },
      },
      extras: { firstDraw: own[0].index } satisfies DisplayExtras['node'],
    };
    leaves.set(node, addNode(display.json, leaf, copyNode(node)));
  }
  for (const node of scene.order) {
    const { mesh, children } = json.nodes[node];
    // An empty node is a socket or a camera, which the user may want to find.
    if ((mesh === undefined && !children?.length) || extensionOf(json.nodes[node], LIGHTS)) copyNode(node);
  }

  display.json.skins = json.skins.map(({ joints, inverseBindMatrices: matrices }) => ({
    joints: joints.map(copyNode),
    inverseBindMatrices: matrices === undefined ? undefined : writer.copyAccessor(matrices),
  }));
  const clipNames = uniqueLabels(json.animations, 'Clip');
  display.json.animations = json.animations.map(({ channels, samplers }, index): Animation => ({
    name: clipNames[index],
    samplers: samplers.map(({ input, output, interpolation }) => ({
      interpolation,
      input: writer.copyAccessor(input),
      output: writer.copyAccessor(output),
    })),
    channels: channels.flatMap(({ sampler, target: { node, path } }) => {
      const isShown = node !== undefined && scene.world[node] !== undefined;
      const copy = !isShown ? undefined : path === 'weights' ? leaves.get(node) : copyNode(node);
      return copy === undefined ? [] : [{ sampler, target: { node: copy, path } }];
    }),
  }));
  const parts = listPartNames(model, draws);
  display.json.scenes[0].extras = { parts } satisfies DisplayExtras['scene'];
  await compressLarge(display);
  return joinChunks(writeModel(display, 'display.glb')[0].chunks);
}
