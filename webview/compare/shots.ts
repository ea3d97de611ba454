// What "Check all" looks at.
import { Vector3 } from 'three';
import type { ShownModel } from '../viewer/shown-model';
import { clipsOf } from '../viewer/use-pose';
import { homeDirection } from '../viewer/use-stage';

/** One picture of both models. */
export interface Shot {
  /** The view, clip, blend shape or variant that it checks. */
  subject: string;
  from: Vector3;
  clip?: string;
  time?: number;
  shape?: string;
  variant?: string;
}

/** Straight up or down, an orbiting camera has no heading. */
const VIEWS: Record<string, [number, number, number]> = {
  front: [0, 0, 1],
  back: [0, 0, -1],
  left: [-1, 0, 0],
  right: [1, 0, 0],
  top: [0, 1, 0.01],
  bottom: [0, -1, 0.01],
};
/** Shares of a clip's length. A loop ends as it starts, and a swing may be back at rest halfway. */
const MOMENTS = [0.3, 0.65, 1];

const isNamed = (shape: string): boolean => !/^\d+$/.test(shape);

/** Blend shapes without names cannot be paired, since merging numbers them anew. */
const NAMES: Record<string, (model: ShownModel) => string[]> = {
  Clip: ({ clips }) => clips.map(({ name }) => name),
  'Blend shape': ({ morphs }) => [...morphs.keys()].filter(isNamed),
  Variant: ({ variants }) => variants,
};

/** A sentence for each thing that cannot be compared. `files` are the models' names. */
export function listUnpaired(models: ShownModel[], files: string[]): string[] {
  const onlyOne = Object.entries(NAMES).flatMap(([kind, namesOf]) =>
    models.flatMap((model, side) => {
      const others = new Set(namesOf(models[1 - side]));
      return namesOf(model).flatMap((name) => (others.has(name) ? [] : `${kind} "${name}" is only in ${files[side]}.`));
    }),
  );
  const hasUnnamed = models.some(({ morphs }) => ![...morphs.keys()].every(isNamed));
  return hasUnnamed ? [...onlyOne, 'Blend shapes without names are checked only where a clip moves them.'] : onlyOne;
}

/** The rest pose from six sides, and all else from two opposite corners. */
export function listShots(models: ShownModel[]): Shot[] {
  const [clips, shapes, variants] = Object.values(NAMES).map((namesOf) => {
    const second = new Set(namesOf(models[1]));
    return namesOf(models[0]).filter((name) => second.has(name));
  });
  const lengths = clipsOf(models);
  const home = homeDirection(models[0]);
  const { facing } = models[0];
  const poses: Omit<Shot, 'from'>[] = [
    ...clips.flatMap((clip) =>
      MOMENTS.map((share) => ({ subject: `Clip "${clip}"`, clip, time: share * lengths.get(clip)! })),
    ),
    ...shapes.map((shape) => ({ subject: `Blend shape "${shape}"`, shape })),
    ...variants.map((variant) => ({ subject: `Variant "${variant}"`, variant })),
  ];
  return [
    ...Object.entries(VIEWS).map(([name, [x, y, z]]) => ({
      subject: `From the ${name}`,
      from: new Vector3(x * facing, y, z * facing),
    })),
    ...poses.flatMap((pose) => [home, home.clone().negate()].map((from) => ({ ...pose, from }))),
  ];
}
