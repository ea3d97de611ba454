// Models made in code, each a different kind of load. `scale` multiplies the amount of it.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { seeded, times } from '../test/unit/combine/support/fixture';
import { Maker } from './maker';

const KINDS: Record<string, (maker: Maker, scale: number) => Promise<void> | void> = {
  parts(maker, scale) {
    const materials = maker.colours(150);
    maker.strew(
      times(Math.ceil(6000 * scale), () => maker.ring(maker.random.pick([5, 9, 14]), maker.random.pick(materials))),
    );
  },
  dense(maker, scale) {
    const materials = maker.colours(3);
    maker.strew(times(Math.ceil(20 * scale) + 1, () => maker.ring(300, maker.random.pick(materials))));
  },
  repeats(maker, scale) {
    const meshes = maker.colours(5).map((material) => maker.ring(20, material));
    maker.strew(times(Math.ceil(10_000 * scale), () => maker.random.pick(meshes)));
  },
  async textures(maker, scale) {
    const materials = await maker.surfaces(Math.ceil(40 * scale) + 1, [256, 512]);
    maker.strew(times(Math.ceil(800 * scale), (i: number) => maker.ring(18, materials[i % materials.length])));
  },
  async puppets(maker, scale) {
    const materials = await maker.surfaces(8, [256]);
    for (let i = 0; i < 50 * scale; i++) maker.puppet(`Puppet ${i}`, materials);
  },
};

/** Returns each kind's path. A folder is filled once. */
export async function makeModels(folder: string, seed: number, scale: number): Promise<Record<string, string>> {
  mkdirSync(folder, { recursive: true });
  const paths: Record<string, string> = {};
  for (const [kind, make] of Object.entries(KINDS)) {
    paths[kind] = join(folder, `${kind}-${scale}.glb`);
    if (existsSync(paths[kind])) continue;
    const maker = new Maker(seeded(seed));
    await make(maker, scale);
    await maker.write(paths[kind]);
  }
  return paths;
}
