import { BASE_COLOR, EMISSIVE, TRANSMISSION } from '../../gltf/slots';
import { worldBoundsOf } from '../../scene/bounds';
import type { Draw } from '../../scene/draws';
import { coverageOf, type ResolvedMaterial } from '../../scene/materials';
import type { Survey } from '../../scene/survey';
import { groupBy, max, range } from '../../util/collections';

/**
 * Swapping two blended layers changes a pixel by the product of their opacities times the difference of their
 * colours. Below this share of full scale, their order does not show.
 */
const UNSEEN = 0.05;
/** How much lighting alone may set two surfaces of one colour apart. */
const LIGHTING_SPREAD = 0.25;

function colourOf(material: ResolvedMaterial): number[] {
  return coverageOf(material.slots).value;
}

/** The most that a surface can hide of what is behind it. */
function opacityOf(material: ResolvedMaterial): number {
  const base = material.slots.get(BASE_COLOR)!;
  const transmission = material.slots.get(TRANSMISSION);
  const passed =
    transmission && !transmission.texture && !base.texture
      ? transmission.value[0] * Math.min(...base.value.slice(0, 3))
      : 0;
  return (material.alphaMode === 'BLEND' ? colourOf(material)[3] : 1) * Math.max(1 - passed, LIGHTING_SPREAD);
}

interface SeeThrough {
  opacity: number;
  /** Undefined where it varies over the surface. */
  colour: number[] | undefined;
  spread: number;
  /** A toon material's render queue. */
  queue?: number;
  draws: Draw[];
}

function describe(material: ResolvedMaterial, draws: Draw[]): SeeThrough {
  const isPlain =
    !material.textures.length && draws.every(({ primitive }) => primitive.attributes.COLOR_0 === undefined);
  const glow = material.slots.get(EMISSIVE)!.value;
  const colour = isPlain ? [0, 1, 2].map((channel) => colourOf(material)[channel] + glow[channel]) : undefined;
  // Something else may change a kept material, so nothing is known about it.
  const isKnown = !material.isFixed;
  return {
    opacity: isKnown ? opacityOf(material) : 1,
    // A toon material has a second colour, for its shade.
    colour: material.toon ? undefined : colour,
    queue: material.toon?.queue,
    spread: material.constants.KHR_materials_unlit ? 0 : LIGHTING_SPREAD,
    draws,
  };
}

function commute(a: SeeThrough, b: SeeThrough): boolean {
  // Queues are drawn in their order, wherever the surfaces are.
  if (Math.abs(a.queue! - b.queue!) > 0) return true;
  const [first, second] = [a.colour, b.colour];
  // Panes of one glass reflect alike, and differ only in how they face the light.
  const lighting = Math.max(a.spread, b.spread) / (a === b ? 2 : 1);
  const difference =
    first && second ? max(first.keys(), (channel) => Math.abs(first[channel] - second[channel])) + lighting : 1;
  return a.opacity * b.opacity * Math.min(1, difference) <= UNSEEN;
}

/** Comparing every pair of more see-through materials than this is not worth the time. */
const MOST_COMPARED = 1000;

/** Bounds that are this thin, for their length, are flat but for rounding. */
const FLATNESS = 1e-5;

/** True where the draws lie side by side in one axis-aligned plane, as decals on a floor do: no view puts one behind another. */
function lieSideBySide(survey: Survey, draws: Draw[]): boolean {
  if (draws.length > MOST_COMPARED) return false;
  if (
    draws.some(
      ({ mover, skin, primitive, instances }) =>
        mover !== draws[0].mover || skin !== undefined || primitive.targets || instances,
    )
  )
    return false;
  const boxes = draws.map((draw) => {
    const { min: low, max: high } = worldBoundsOf(survey, draw);
    return range(3).map((axis) => [low[axis], high[axis]]);
  });
  const slack = FLATNESS * max(boxes.flat(), ([low, high]) => high - low);
  const isFlat = [0, 1, 2].some((axis) =>
    boxes.every((box) => box[axis].every((value) => Math.abs(value - boxes[0][axis][0]) <= slack)),
  );
  const overlap = (a: number[][], b: number[][]): boolean =>
    [0, 1, 2].filter((axis) => Math.min(a[axis][1], b[axis][1]) - Math.max(a[axis][0], b[axis][0]) > slack).length >= 2;
  return isFlat && boxes.every((box, i) => boxes.slice(0, i).every((other) => !overlap(box, other)));
}

/**
 * The see-through draws whose place in the drawing order shows. Engines sort whole draws by distance,
 * so a draw may merge only if it could change places with every other see-through draw in the scene.
 */
export function findOrdered(survey: Survey, materials: ResolvedMaterial[]): Set<Draw> {
  const { json, removed } = survey.model;
  const seeThrough = survey.scene.draws.filter(
    ({ index, node }) => materials[index].isSeeThrough && !removed?.has(json.nodes[node]),
  );
  const surfaces = [...groupBy(seeThrough, ({ index }) => materials[index])].map(([material, draws]) =>
    describe(material, draws),
  );
  if (surfaces.length > MOST_COMPARED) return new Set(seeThrough);
  const ordered = surfaces
    .filter((own) => surfaces.some((other) => (other !== own || own.draws.length > 1) && !commute(own, other)))
    .flatMap(({ draws }) => draws);
  return new Set(
    ordered.length && ordered.every(({ corners }) => corners) && lieSideBySide(survey, ordered) ? [] : ordered,
  );
}
