import type { Memory } from '../util/memory';
import type { Offer, Reason } from './summary';

export type Target = 'unity' | 'unity-srp' | 'godot' | 'web';

export type RuleId =
  | 'dynamic-vertex-limit'
  | 'dynamic-attribute-limit'
  | 'mirrored-transform'
  | 'multi-pass'
  | 'defeats-culling'
  | 'lightmap'
  | 'blend-order'
  | 'static-batch-memory'
  | 'unbatched-meshes'
  | 'duplicate-material'
  | 'atlas-candidate'
  | 'split-character'
  | 'bone-influences'
  | 'skinning-cost'
  | 'unused-attribute'
  | 'left-apart';

export type Severity = 'off' | 'info' | 'warning' | 'error';

export interface ReportSettings {
  target: Target;
  /** Rules that are not named keep their default severity. */
  severities: Partial<Record<RuleId, Severity>>;
  /** Whether a second UV set that no texture names counts as a lightmap's, and so as used. */
  secondUvIsLightmap: boolean;
}

/** Estimates of the draw calls that each method alone would leave. A method that the target lacks is absent. */
export interface BatchCounts {
  dynamic?: number;
  static?: number;
  instanced?: number;
}

export interface Stats extends Memory {
  draws: number;
  batches: BatchCounts;
  /** An estimate: the draws that the target's automatic method saves (dynamic batching, or instancing). */
  savedByBatching: number;
  /** An estimate, for draws sorted by material. */
  materialSwitches: number;
  /** An estimate of the shader variants in use, each of which starts a batch of the SRP Batcher. `unity-srp` only. */
  srpBatches?: number;
  /** As drawn: each use and each GPU instance of a mesh counts. */
  triangles: number;
  vertices: number;
  skinnedVertices: number;
  bones: number;
  /** An estimate of the vertex data that static batching adds by copying repeated meshes. Unity only. */
  staticBatchingBytes?: number;
  /** Absent until there is a plan. */
  afterCombine?: Memory & { draws: number; offers: Offer[]; nothingToGain?: string };
}

export interface AttributeInfo {
  /** Such as "TEXCOORD_0". */
  name: string;
  /** Such as "float32 x 3" or "unorm16 x 2". */
  type: string;
  /** For each vertex. */
  bytes: number;
  /** Whether the draw's material or skin reads it, or it holds feature IDs. */
  used: boolean;
}

export interface AttributeLayout {
  attributes: AttributeInfo[];
  bytesPerVertex: number;
}

/** What the target engine does with a draw by itself. */
export interface Verdict {
  /** `batches`: shares a draw call. `alone`: could, but nothing matches it. `blocked`: a rule keeps it out. */
  status: 'batches' | 'alone' | 'blocked';
  /** A few words for a table cell, such as "Over 300 vertices". */
  label: string;
  /** The rule whose section in docs/rules.md explains it. */
  rule?: RuleId;
}

/** One primitive of one node. Its place in `Report.draws` is the index that plans and findings use. */
export interface DrawRow {
  node: number;
  mesh: number;
  /** The primitive's place in its mesh. */
  primitive: number;
  name: string;
  vertices: number;
  triangles: number;
  /** Index into `Report.layouts`. Vertex data takes `vertices` x the layout's `bytesPerVertex`. */
  layout: number;
  /** Index into `Report.materials`, which is the glTF index; absent for the default material. */
  material?: number;
  skin?: number;
  /** The number of morph targets. */
  morphs: number;
  /** The number of GPU instances, where the node has any. */
  instances?: number;
  /** Index into `Report.verdicts`. */
  verdict: number;
  /** Index into `Report.batches`; absent until there is a plan. */
  batch?: number;
  /** Indices into `Report.texts`: the hover's lines, which do not repeat the draw's name. */
  lines: number[];
}

/** One draw call of Combine's result. */
export interface BatchRow {
  name: string;
  /** How many of the source's draws it holds. */
  draws: number;
  vertices: number;
  reason?: Reason;
  cell?: number;
}

export interface MaterialRow {
  name: string;
  alphaMode: 'OPAQUE' | 'MASK' | 'BLEND';
  doubleSided: boolean;
  /** Linear RGBA. */
  baseColor: number[];
  /** `texture` is an index into `Report.textures`. */
  textures: { slot: string; texture: number }[];
  draws: number;
  /** The first material that looks the same, where that is another one. */
  sameAs?: number;
  /** Indices into `Report.texts`. */
  lines: number[];
}

/** One glTF image, at its glTF index. */
export interface TextureRow {
  name: string;
  /** Absent, with sizes of 0, where the image is missing or unreadable. */
  mimeType?: string;
  width: number;
  height: number;
  fileBytes: number;
  /** On the GPU, with mipmaps. */
  memoryBytes: number;
  materials: number[];
}

export interface Finding {
  rule: RuleId;
  severity: Exclude<Severity, 'off'>;
  /** Plain text. It may quote names from the model. */
  message: string;
  /** A JSON pointer to the first node, primitive or material concerned. */
  pointer: string;
  /** Indices into `Report.draws`; never empty. */
  draws: number[];
  /** Whether the plan merges some of these draws; false until there is a plan. */
  fixedByCombine: boolean;
}

/** Plain data that survives structured cloning and JSON. Names and texts are untrusted plain text. */
export interface Report {
  target: Target;
  /** A sentence to show beside the estimates, such as that dynamic batching is deprecated. */
  note: string;
  stats: Stats;
  draws: DrawRow[];
  layouts: AttributeLayout[];
  verdicts: Verdict[];
  texts: string[];
  /** Empty until there is a plan. */
  batches: BatchRow[];
  /** By draw: its cell in the plan or, where that has none, under the offer of cells. */
  cells: (number | null)[];
  materials: MaterialRow[];
  textures: TextureRow[];
  findings: Finding[];
}

/** What a hover is about, by glTF index; `draw` is an index into `Report.draws`. */
export type HoverSubject =
  { draw: number } | { node: number } | { mesh: number; primitive?: number } | { material: number };

export interface Hover {
  title: string;
  lines: string[];
  /** Whether Combine would merge any of the draws concerned, so that a link to it is worth showing. */
  offersCombine: boolean;
}
