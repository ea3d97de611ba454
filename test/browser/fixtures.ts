// Small models for the tests that run in VS Code.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KHRMaterialsVariants, KHRTextureBasisu } from '@gltf-transform/extensions';
import sharp from 'sharp';
import { BoxGeometry, Color, PlaneGeometry, SphereGeometry } from 'three';
import { Builder } from '../../scripts/sample/builder';
import { encodeKtx2 } from '../../src/image/ktx2';

export const HOSTILE_NAME = '<img src=x> [run](command:workbench.action.quit) $(bug)';

const cube = () => new BoxGeometry(1, 1, 1);

/** Left and Right are cubes; between them, a ball of 423 vertices that is too large for dynamic batching. */
export async function trio({ ballName = 'Ball', colour = '#ff0000' } = {}) {
  const builder = new Builder();
  const skin = await builder.textured('Skin', 16, (u) => new Color(colour).multiplyScalar(0.8 + 0.2 * u));
  const row = builder.group('Row', undefined);
  builder.part('Left', row, cube(), skin, { at: [-2, 0, 0] });
  builder.part(ballName, row, new SphereGeometry(1, 24, 16), skin);
  builder.part(
    'Right',
    undefined,
    cube(),
    await builder.textured('Trim', 16, (_, v) => new Color(0, 0, 0.8 + 0.2 * v)),
    { at: [2, 0, 0] },
  );
  return builder;
}

export function single() {
  const builder = new Builder();
  builder.part('Cube', undefined, cube(), builder.paint('Green', '#00ff00'));
  return builder;
}

/** A post and two arms that each swing in a clip of their own. */
export function swing() {
  const builder = new Builder();
  const paint = builder.paint('Paint', '#ff0000');
  builder.part('Post', undefined, cube(), paint);
  builder.part('Foot', undefined, cube(), paint, { at: [0, -1, 0] });
  for (const side of [1, -1]) {
    const arm = builder.part(
      `Arm ${side}`,
      undefined,
      cube()
        .scale(3, 0.5, 0.5)
        .translate(side * 2, 0, 0),
      paint,
    );
    builder.spin(`Swing ${side}`, arm, 2, [
      [0, 0, 0],
      [0, 0, 1.5],
    ]);
  }
  return builder;
}

/** A red cube that has a blue variant and a blend shape, and a second scene with a green one. */
export function switches() {
  const builder = new Builder();
  const { document } = builder;
  const mesh = builder.part('Cube', undefined, cube(), builder.paint('Red', '#ff0000')).getMesh()!;
  const [primitive] = mesh.listPrimitives();
  const shrink = primitive
    .getAttribute('POSITION')!
    .getArray()!
    .map((value) => -0.8 * value);
  primitive.addTarget(
    document.createPrimitiveTarget('Shrink').setAttribute('POSITION', builder.accessor('VEC3', shrink)),
  );
  const variants = document.createExtension(KHRMaterialsVariants);
  const mapping = variants
    .createMapping()
    .setMaterial(builder.paint('Blue', '#0000ff'))
    .addVariant(variants.createVariant('Sea'));
  primitive.setExtension('KHR_materials_variants', variants.createMappingList().addMapping(mapping));
  document
    .createScene('Other')
    .addChild(document.createNode('Other').setMesh(builder.mesh('Other', cube(), builder.paint('Green', '#00ff00'))));
  return builder;
}

export async function greenKtx2() {
  const builder = new Builder();
  const data = Uint8Array.from({ length: 16 * 16 * 4 }, (_, i) => [0, 255, 0, 255][i % 4]);
  builder.document.createExtension(KHRTextureBasisu).setRequired(true);
  const texture = builder.document
    .createTexture()
    .setMimeType('image/ktx2')
    .setImage(await encodeKtx2({ data, width: 16, height: 16 }, { srgb: true, uastc: true }));
  builder.part('Card', undefined, new PlaneGeometry(), builder.paint('Card', 'white').setBaseColorTexture(texture));
  return builder;
}

/** One skinned cube on the bones Hips and Hand. */
export function garment(name: string, height: number) {
  const builder = new Builder();
  const hips = builder.group('Hips', undefined);
  const hand = builder.group('Hand', hips, { at: [2, 0, 0] });
  const node = builder.part(name, undefined, cube().translate(0, height, 0), builder.paint('Cloth', '#ff0000'));
  node
    .getMesh()!
    .listPrimitives()[0]
    .setAttribute('JOINTS_0', builder.accessor('VEC4', new Uint8Array(24 * 4)))
    .setAttribute(
      'WEIGHTS_0',
      builder.accessor(
        'VEC4',
        Float32Array.from({ length: 24 * 4 }, (_, i) => (i % 4 ? 0 : 1)),
      ),
    );
  node.setSkin(builder.document.createSkin().addJoint(hips).addJoint(hand));
  return builder;
}

/** Red cubes of one name, at these places. */
export function slices(places: number[]) {
  const builder = new Builder();
  const paint = builder.paint('Icing', '#ff0000');
  for (const x of places) builder.part('slice', undefined, cube(), paint, { at: [x, 0, 0] });
  return builder;
}

/** The cube of `switches`, whose clip takes its blend shape from 0 to `weight` in two seconds. */
export function shrinking(weight = 1) {
  const builder = switches();
  const { document } = builder;
  const sampler = document
    .createAnimationSampler()
    .setInput(builder.accessor('SCALAR', new Float32Array([0, 2])))
    .setOutput(builder.accessor('SCALAR', new Float32Array([0, weight])));
  const channel = document.createAnimationChannel().setSampler(sampler).setTargetPath('weights');
  document
    .createAnimation('Melt')
    .addSampler(sampler)
    .addChannel(channel.setTargetNode(builder.scene.listChildren()[0]));
  return builder;
}

/** A masked card in front of a wall. Its texture repeats twice across it, and is cut away in the card's middle. */
export async function fence() {
  const builder = new Builder();
  const texels = Buffer.from([255, 0, 0, 0, 255, 0, 0, 255, 255, 0, 0, 255, 255, 0, 0, 0]);
  const png = await sharp(texels, { raw: { width: 4, height: 1, channels: 4 } })
    .png()
    .toBuffer();
  const mesh = builder.paint('Mesh', 'white').setAlphaMode('MASK').setDoubleSided(true);
  mesh.setBaseColorTexture(builder.document.createTexture('wire').setMimeType('image/png').setImage(png));
  mesh.getBaseColorTextureInfo()!.setMagFilter(9728).setWrapT(33071);
  const card = new PlaneGeometry(4, 2);
  for (let i = 0; i < 4; i++) card.attributes.uv.setX(i, 2 * card.attributes.uv.getX(i));
  builder.part('Fence', undefined, card, mesh, { at: [0, 0, 0.01] });
  builder.part('Wall', undefined, new PlaneGeometry(4, 2), builder.paint('Brick', '#0000ff'));
  return builder;
}

/** A red and a blue poster, whose textures are large enough to arrive after the geometry. */
export async function posters() {
  const builder = new Builder();
  for (const [place, background] of ['#ff0000', '#0000ff'].entries()) {
    const png = await sharp({ create: { width: 2048, height: 2048, channels: 3, background } })
      .png()
      .toBuffer();
    const texture = builder.document.createTexture().setMimeType('image/png').setImage(png);
    const material = builder.paint(background, 'white').setBaseColorTexture(texture);
    builder.part(`Poster ${place}`, undefined, new PlaneGeometry(2, 2), material, { at: [4 * place, 0, 0] });
  }
  return builder;
}

/** Writes each model under its name. */
export async function writeModels(folder: string, models: Record<string, Builder | Promise<Builder>>) {
  for (const [name, builder] of Object.entries(models)) await (await builder).write(join(folder, name));
}

export function editJson(path: string, edit: (json: Record<string, never[]>) => void) {
  const json = JSON.parse(readFileSync(path, 'utf8'));
  edit(json);
  writeFileSync(path, JSON.stringify(json, null, 2));
}
