import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { editJson, garment, HOSTILE_NAME, single, trio, writeModels } from '../browser/fixtures';

/** A folder for each test, so that none sees another's output. */
export async function writeHostModels(root: string) {
  const folders = {
    plain: { 'trio.glb': trio() },
    cancel: { 'trio.glb': trio() },
    settings: { 'trio.glb': trio() },
    ktx2: { 'trio.glb': trio() },
    idle: { 'cube.glb': single() },
    each: { 'a.glb': trio(), 'c.glb': trio(), 'cube.glb': single() },
    again: { 'a.glb': trio(), 'b.glb': trio(), 'c.glb': trio() },
    twice: { 'trio.glb': trio() },
    kit: { 'a.glb': trio(), 'b.glb': trio() },
    build: { 'a.glb': trio(), 'b.glb': trio() },
    virtual: { 'trio.gltf': trio() },
    unknown: { 'a.gltf': garment('Body', 0), 'b.gltf': garment('Hat', 1) },
    text: { 'trio.gltf': trio(), 'cube.gltf': single() },
    hostile: { 'trio.gltf': trio({ ballName: HOSTILE_NAME }), '[x](command:y).glb': trio() },
    recipe: { 'trio.glb': trio() },
  };
  for (const [name, models] of Object.entries(folders)) {
    mkdirSync(join(root, name));
    await writeModels(join(root, name), models);
  }
  writeFileSync(join(root, 'each/b.glb'), 'Kaydara FBX Binary');
  for (const name of ['a', 'b'])
    editJson(join(root, `unknown/${name}.gltf`), (json) =>
      Object.assign(json, { extensions: { ACME_sockets: { node: 1 } } }),
    );
  writeFileSync(
    join(root, 'recipe/small.onedraw.json'),
    JSON.stringify({ inputs: ['trio.glb'], options: { atlas: false } }),
  );
}
