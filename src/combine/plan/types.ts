import type { Draw } from '../../scene/draws';
import type { Memory, Reason } from '../../report/summary';
import type { Format } from '../../gltf/accessors';
import type { Geometry } from '../../gltf/geometry';
import type { Matrix } from '../../gltf/matrices';
import type { Atlas } from '../../atlas/layout/types';
import type { ResolvedMaterial } from '../../scene/materials';

/** A draw that Combine is free to change. */
export interface Part {
  draw: Draw;
  /** Its data, cut at texture borders where the plan says so. */
  geometry: Geometry;
  /** It has no normals, and gets a vertex with a flat normal for each corner. */
  unwelds?: boolean;
  material: ResolvedMaterial;
  /** A colour factor that was taken out of `look`, to go into vertex colours. */
  tint?: number[];
  /** The node that it is baked relative to, and its transform from there. */
  frame: number;
  matrix: Matrix;
  /** The nearest node that may hide it. */
  scope: number;
  /** Members with different places cannot be one draw. */
  place: string | number;
  /** Why its place is not the model's still part. */
  reason?: Reason;
  /** Why a trial grouping left it apart, so that no atlas was planned to join it to the rest. */
  triedApart?: Reason;
}

/** Members that can be one draw so far. Each step of the plan divides groups further. */
export interface Group {
  parts: Part[];
  reason?: Reason;
}

export interface Joint {
  node: number;
  inverseBind: Matrix;
}

/** How one member's vertices enter a merged skin. */
export interface Binding {
  matrix: Matrix;
  /** The new index of each of its skin's joints or, for a rigid part, the one joint that carries it. */
  joints: number[] | number;
}

export interface Rig {
  joints: Joint[];
  bindings: Map<Part, Binding>;
}

/** One blend shape of a batch. */
export interface MorphTarget {
  name: string | undefined;
  weight: number;
  /** The target that supplies it on each node. */
  sources: Map<number, number>;
}

export interface Layout {
  attributes: Record<string, Format>;
  /** The attributes of each morph target. */
  targets: Record<string, Format>;
  /** Positions and their deltas are scaled to the range of normalized integers; the node or the skin scales them back. */
  rescalesPositions: boolean;
}

/** One draw of the result that Combine builds. */
export interface Batch extends Group {
  /** All its members are on one node, where it stays, with that node's skin and morph weights. */
  inPlace: boolean;
  atlas?: Atlas;
  rig?: Rig;
  morphTargets: MorphTarget[];
  /** Some members are single-sided, so the double-sided ones get back faces of their own. */
  addsBackFaces: boolean;
  layout: Layout;
  vertices: number;
  corners: number;
}

/** Uses of one mesh that become GPU instances. The first stands for all in the batches. */
export interface InstanceSet {
  nodes: number[];
  frame: number;
  matrices: Matrix[];
  mirrored: boolean;
}

export type Codec = 'none' | 'draco' | 'meshopt';

export interface Plan {
  batches: Batch[];
  /** Draws that pass through as they are. */
  untouched: { draw: Draw; reason?: Reason }[];
  /** Primitives that draw nothing. */
  empty: Draw[];
  instanceSets: InstanceSet[];
  atlases: Atlas[];
  codec: Codec;
  /** Indices that unknown extensions may hold. */
  fixed: number[];
  /** The node whose name and pivot the model keeps. */
  root: number;
  before: Memory;
  after: Memory;
}
