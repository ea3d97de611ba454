import type { Model } from '../gltf/model';
import { type Draw, readScene } from '../scene/draws';
import { usedVertices } from '../scene/used-vertices';
import { groupSome } from '../util/collections';
import { type VertexFormat, VertexFormats } from './attributes';
import { type Engine, ENGINES } from './engines';
import { batchKey, type Condition, type Estimate, estimate } from './estimate';
import { type MaterialTraits, readMaterialTraits } from './material-traits';
import { type InspectedPart, readParts } from './parts';
import type { BatchCounts, ReportSettings } from './report-types';
import type { PlanSummary } from './summary';

/** All that the rules, the hovers and the figures read. */
export interface Analysis {
  model: Model;
  engine: Engine;
  draws: Draw[];
  /** By draw index. */
  parts: InspectedPart[];
  materials: Map<number, MaterialTraits>;
  formats: VertexFormat[];
  estimates: Partial<Record<keyof BatchCounts, Estimate>>;
  automatic?: Estimate;
  /** The draws that one condition alone keeps out of a call with others, in sets that would share one without it. */
  splitBy: Record<Condition, InspectedPart[][]>;
  plan?: PlanSummary;
  /** By draw index: its batch in the plan. */
  batchOf: (number | undefined)[];
  /** Sets of several draws that could be one mesh: the plan's, or before there is one, those that move and shade alike. */
  mergeable: InspectedPart[][];
}

/** The sets whose members differ in some value. */
export function varying(sets: Iterable<InspectedPart[]>, valueOf: (part: InspectedPart) => unknown): InspectedPart[][] {
  return [...sets].filter((set) => set.some((part) => valueOf(part) !== valueOf(set[0])));
}

function findSplits(parts: InspectedPart[], automatic: Estimate | undefined): Analysis['splitBy'] {
  const split = (condition: Condition, valueOf: (part: InspectedPart) => unknown): InspectedPart[][] => {
    if (!automatic || !varying([parts], valueOf).length) return [];
    const { method, obstacles } = automatic;
    return varying(
      groupSome(parts, (part) => (obstacles[part.draw.index] ? undefined : batchKey(method, part, condition))).values(),
      valueOf,
    );
  };
  return {
    material: split('material', ({ material }) => material),
    mirror: split('mirror', ({ mirrored }) => mirrored),
    lightmap: split('lightmap', ({ format }) => format.lightmapped),
  };
}

function likelyBatch({ draw, material }: InspectedPart): string | undefined {
  const frame = draw.skin === undefined ? `node ${draw.mover}` : `skeleton ${draw.skeleton}`;
  return draw.instances === undefined ? `${frame} ${draw.topology} ${material.shading}` : undefined;
}

export function analyse(model: Model, { target, secondUvIsLightmap }: ReportSettings, plan?: PlanSummary): Analysis {
  const { draws } = readScene(model);
  for (const draw of draws) draw.vertices = usedVertices(model, draw);
  const engine = ENGINES[target];
  const materials = readMaterialTraits(model);
  const formats = new VertexFormats(model.json, materials, secondUvIsLightmap);
  const parts = readParts(model.json, draws, materials, formats);
  const estimates: Analysis['estimates'] = Object.fromEntries(
    Object.entries(engine.methods).map(([kind, method]) => [kind, estimate(method, parts)]),
  );
  const automatic = engine.automatic && estimates[engine.automatic];
  const batchOf = new Array<number | undefined>(draws.length).fill(undefined);
  plan?.batches.forEach((batch, index) => batch.draws.forEach((draw) => (batchOf[draw] = index)));
  const batches = groupSome<InspectedPart, string | number>(
    parts,
    plan ? ({ draw }) => batchOf[draw.index] : likelyBatch,
  );
  const mergeable = [...batches.values()].filter((set) => set.length > 1);
  const splitBy = findSplits(parts, automatic);
  return {
    model,
    engine,
    draws,
    parts,
    materials,
    formats: formats.items,
    estimates,
    automatic,
    splitBy,
    plan,
    batchOf,
    mergeable,
  };
}
