// A small scene as an artist's export would have it: many parts, many materials, and one thing that moves.
import type { Material, Node } from '@gltf-transform/core';
import { BoxGeometry, ConeGeometry, CylinderGeometry, IcosahedronGeometry, SphereGeometry } from 'three';
import { Builder, type Placement } from './builder';
import { courses, noise, panes, stripes } from './patterns';

type Materials = Record<
  | 'brick'
  | 'stone'
  | 'tiles'
  | 'slates'
  | 'planks'
  | 'window'
  | 'canvas'
  | 'grass'
  | 'soil'
  | 'bark'
  | 'leaves'
  | 'pine'
  | 'path',
  Material
>;

async function makeMaterials(builder: Builder): Promise<Materials> {
  return {
    brick: await builder.textured('Brick', 256, courses('#c8734f', '#e6d8c3', 6, 12)),
    stone: await builder.textured('Stone', 256, courses('#ddd3c0', '#a39a8a', 10, 10)),
    tiles: await builder.textured('Roof tiles', 128, courses('#b9453a', '#6e241f', 8, 6)),
    slates: await builder.textured('Slates', 128, courses('#4d6f96', '#263a52', 8, 6)),
    planks: await builder.textured('Planks', 128, courses('#a9774a', '#55371f', 1, 5)),
    window: await builder.textured('Window', 64, panes('#ffd777', '#f5efe2')),
    canvas: await builder.textured('Sailcloth', 64, stripes('#f6f1e5', '#d9594c', 5)),
    grass: builder.paint('Grass', '#6ea445'),
    soil: builder.paint('Soil', '#7b583c'),
    bark: builder.paint('Bark', '#5e412b'),
    leaves: builder.paint('Leaves', '#8fb83e'),
    pine: builder.paint('Needles', '#2f7050'),
    path: builder.paint('Gravel', '#d3bf95'),
  };
}

function addHouse(
  builder: Builder,
  root: Node,
  name: string,
  walls: Material,
  roof: Material,
  { planks, window, stone }: Materials,
  placement: Placement,
): void {
  const house = builder.group(name, root, placement);
  builder.part(`${name} walls`, house, new BoxGeometry(2.2, 1.5, 1.8), walls, { at: [0, 0.75, 0] });
  builder.part(`${name} gable`, house, new CylinderGeometry(1.04, 1.04, 2.19, 3), planks, {
    at: [0, 1.86, 0],
    turn: [-Math.PI / 2, 0, Math.PI / 2],
    scale: [1, 1, 0.7],
  });
  for (const side of [-1, 1]) {
    builder.part(`${name} roof ${side < 0 ? 'back' : 'front'}`, house, new BoxGeometry(2.6, 0.09, 1.7), roof, {
      at: [0, 2, side * 0.54],
      turn: [side * 0.88, 0, 0],
    });
  }
  builder.part(`${name} chimney`, house, new BoxGeometry(0.32, 0.9, 0.32), stone, { at: [0.65, 2.5, -0.3] });
  builder.part(`${name} door`, house, new BoxGeometry(0.5, 0.95, 0.08), planks, { at: [-0.5, 0.48, 0.9] });
  builder.part(`${name} window`, house, new BoxGeometry(0.6, 0.55, 0.08), window, { at: [0.45, 0.8, 0.9] });
  builder.part(`${name} side window`, house, new BoxGeometry(0.08, 0.55, 0.6), window, { at: [1.1, 0.8, 0] });
}

function addMill(builder: Builder, root: Node, { stone, tiles, planks, canvas, bark }: Materials): void {
  const mill = builder.group('Mill', root, { at: [-0.4, 0, -2.6], turn: [0, 0.3, 0] });
  builder.part('Mill tower', mill, new CylinderGeometry(0.8, 1.25, 3.8, 32, 12), stone, { at: [0, 1.9, 0] });
  builder.part('Mill cap', mill, new ConeGeometry(1.05, 1.2, 24), tiles, { at: [0, 4.4, 0] });
  builder.part('Mill door', mill, new BoxGeometry(0.6, 1.05, 0.2), planks, { at: [0, 0.52, 1.15] });
  const sails = builder.group('Sails', mill, { at: [0, 3.6, 1.15], turn: [0, 0, 0.5] });
  builder.part('Hub', sails, new SphereGeometry(0.22, 12, 8).scale(1, 1, 1.8), bark);
  for (let sail = 0; sail < 4; sail++) {
    const turn: Placement['turn'] = [0, 0, (sail * Math.PI) / 2];
    builder.part(`Spar ${sail + 1}`, sails, new BoxGeometry(0.08, 2.2, 0.08).translate(0, 1.1, 0.1), bark, { turn });
    builder.part(`Sail ${sail + 1}`, sails, new BoxGeometry(0.55, 1.6, 0.03).translate(0.3, 1.35, 0.1), canvas, {
      turn,
    });
  }
  builder.spin(
    'Turn',
    sails,
    6,
    [0, 1, 2, 3, 4].map((quarter) => [0, 0, 0.5 - (quarter * Math.PI) / 2]),
  );
}

function addTrees(builder: Builder, root: Node, { bark, leaves, pine }: Materials): void {
  const trees = builder.group('Trees', root);
  const places = [
    [-4.4, -2.4],
    [-3, -3.9],
    [2.2, -4.3],
    [5, 0.9],
    [-4.7, 2.6],
    [4.1, 3.2],
    [-2.6, 4.4],
  ];
  places.forEach(([x, z], i) => {
    const size = i < 3 ? 1.15 + 0.3 * noise(i, 1) : 0.65 + 0.2 * noise(i, 1);
    const tree = builder.group(`Tree ${i + 1}`, trees, { at: [x, 0, z], scale: [size, size, size] });
    builder.part(`Trunk ${i + 1}`, tree, new CylinderGeometry(0.1, 0.15, 0.9, 7), bark, { at: [0, 0.45, 0] });
    if (i < 3) builder.part(`Crown ${i + 1}`, tree, new ConeGeometry(0.7, 2, 9), pine, { at: [0, 1.6, 0] });
    else builder.part(`Crown ${i + 1}`, tree, new IcosahedronGeometry(0.75, 2), leaves, { at: [0, 1.4, 0] });
  });
}

export async function writeVillage(path: string): Promise<void> {
  const builder = new Builder();
  const materials = await makeMaterials(builder);
  const { grass, soil, brick, stone, tiles, slates, planks } = materials;
  const root = builder.group('Village', undefined);
  builder.part('Meadow', root, new CylinderGeometry(6.2, 6.2, 0.2, 48), grass, { at: [0, -0.1, 0] });
  builder.part('Ground', root, new CylinderGeometry(6.1, 5.6, 0.6, 48), soil, { at: [0, -0.5, 0] });
  builder.part('Square', root, new CylinderGeometry(1.9, 1.9, 0.04, 32), materials.path, { at: [0.2, 0.02, 1] });
  builder.part('Well', root, new CylinderGeometry(0.45, 0.45, 0.5, 16), brick, { at: [0.2, 0.25, 1] });
  addMill(builder, root, materials);
  addHouse(builder, root, 'Bakery', brick, slates, materials, { at: [-3.2, 0, 0.4], turn: [0, 0.9, 0] });
  addHouse(builder, root, 'Cottage', stone, tiles, materials, { at: [3.2, 0, -1.2], turn: [0, -0.35, 0] });
  addTrees(builder, root, materials);
  const yard = builder.group('Yard', root);
  for (let crate = 0; crate < 5; crate++) {
    builder.part(`Crate ${crate + 1}`, yard, new BoxGeometry(0.45, 0.45, 0.45), planks, {
      at: [1.6 + (crate % 3) * 0.5 + (crate > 2 ? 0.25 : 0), crate > 2 ? 0.68 : 0.23, 3.3],
      turn: [0, noise(crate, 2) * 0.4, 0],
    });
  }
  await builder.write(path);
}
