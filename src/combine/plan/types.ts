import type { UvRemap } from '../../atlas/layout/remap';
import type { Atlas, AtlasDesign } from '../../atlas/layout/types';
import type { Format } from '../../gltf/accessors';
import type { FixedIndices } from '../../gltf/extensions';
import type { Matrix } from '../../gltf/matrices';
import type { Joint } from '../../gltf/skins';
import type { InView, Reason } from '../../report/summary';
import type { Draw } from '../../scene/draws';
import type { ResolvedMaterial } from '../../scene/materials';
import type { Memory } from '../../util/memory';
import type { Part, Parts } from '../constraints/parts';
import type { StoragePlan } from './storage';

/** How one part's vertices enter a merged skin. */
export interface Binding {
  readonly matrix: Matrix;
  /** The new index of each of its skin's joints or, for a rigid part, the one joint that carries it. */
  readonly joints: number[] | number;
}

export interface MergedSkin {
  readonly joints: readonly Joint[];
  readonly bindings: ReadonlyMap<Part, Binding>;
}

export interface MorphTarget {
  readonly name: string | undefined;
  readonly weight: number;
  /** The target that supplies it on each node. */
  readonly sources: ReadonlyMap<number, number>;
}

export interface VertexLayout {
  readonly attributes: Record<string, Format>;
  /** The attributes of each morph target. */
  readonly targets: Record<string, Format>;
  /** Positions and their deltas are scaled to the range of normalized integers; the node or the skin scales them back. */
  readonly rescalesPositions: boolean;
}

/** What some parts gain in a batch, to match the others. */
export interface Additions {
  /** Some parts are single-sided, so the double-sided ones get back faces of their own. */
  readonly addsBackFaces: boolean;
  /** Some parts have normals, so the others get a vertex with a flat normal for each corner. */
  readonly addsNormals: boolean;
}

/** What a batch is made of. */
export interface BatchContents extends Additions {
  readonly parts: Parts;
  /** All its parts are on one node, where it stays, with that node's skin and morph weights. */
  readonly inPlace: boolean;
  readonly atlas?: AtlasDesign;
  readonly skin?: MergedSkin;
  readonly morphTargets: readonly MorphTarget[];
  /** The parts' tints go into vertex colours. */
  readonly addsTints: boolean;
  /** Those that its one material stands for: its parts', and in a kit all that share its atlas. */
  readonly materials: readonly ResolvedMaterial[];
  /** The attribute that holds each vertex's source node, where one does. */
  readonly partIds?: string;
}

/** A batch, as far as its price depends on it. */
export interface BatchDraft extends BatchContents {
  readonly layout: VertexLayout;
  readonly vertices: number;
  readonly corners: number;
}

/** One draw of the result that Combine builds. */
export interface Batch extends BatchDraft {
  /** Its node's name. */
  readonly name: string;
  readonly reason?: Reason;
  readonly atlas?: Atlas;
  /** For each layer of the atlas, where each part samples it. */
  readonly uvRemaps: readonly ReadonlyMap<Part, UvRemap>[];
  /** An offset that its node takes, since 32-bit positions would round it. */
  readonly origin?: number[];
  /** Its parts' meshes had different extras, of which it keeps none. */
  readonly dropsExtras: boolean;
  /**
   * Set where its parts' lightmap charts would cover the same spot. They are laid out anew, unless other parts hold
   * other data in that UV set.
   */
  readonly secondUv?: 'repacked' | 'overlapping';
}

/** Uses of one mesh that become GPU instances. The first stands for all in the batches. */
export interface InstanceSet {
  /** The first part of each node. */
  readonly uses: Parts;
  readonly mirrored: boolean;
}

/** All that Combine will do. The writer carries it out, and the report describes it. */
export interface Plan {
  readonly batches: readonly Batch[];
  readonly untouched: readonly { readonly draw: Draw; readonly reason?: Reason }[];
  /** Primitives that draw nothing. */
  readonly empty: readonly Draw[];
  /** Those of the nodes that the user asked to leave out. */
  readonly removed: readonly Draw[];
  readonly instanceSets: readonly InstanceSet[];
  /** For each node whose own GPU instances are split into cells: the instances of each. */
  readonly instanceCells: ReadonlyMap<number, number[][]>;
  readonly hasPartIds: boolean;
  /** Where there are cells. */
  readonly inView?: InView;
  readonly atlases: readonly Atlas[];
  readonly storage: StoragePlan;
  readonly fixed: FixedIndices;
  /** The node whose name and pivot the model keeps. */
  readonly root: number;
  readonly after: Memory;
  readonly trianglesAfter: number;
}
