// The package's published types. They must not reach the glTF layer, whose types come from a development dependency.
import type {
  AttributeInfo,
  BatchRow,
  DrawRow,
  Finding,
  MaterialRow,
  Report,
  Stats,
  TextureRow,
  Verdict,
} from '../report/report-types';
import type { NodeSummary, PlanSummary } from '../report/summary';

export interface Provenance {
  /** For each source node that was drawn, the names of the batches that it went into. */
  nodes: NodeSummary[];
  /** What the source had and the result has not, as sentences. */
  lost: string[];
}

/** What `onedraw combine --json` prints. */
export interface CombineReport extends PlanSummary, Provenance {
  /** The files written, the model first. */
  written: string[];
}

export interface WritePolicy {
  /** Replace files that are already there. */
  force?: boolean;
  /** Plan only, and write nothing. */
  dryRun?: boolean;
}

export interface InspectedMesh extends Omit<DrawRow, 'layout' | 'verdict' | 'lines'> {
  attributes: AttributeInfo[];
  vertexBytes: number;
  verdict: Verdict;
  /** The lines of its hover in the editor. */
  notes: string[];
}

/** What `onedraw inspect --json` prints. docs/inspect.md describes each field. */
export interface Inspection extends Stats, Pick<Report, 'target' | 'note'> {
  file: string;
  /** Null where the model cannot be combined; `cannotCombine` then says why. */
  drawsAfterCombine: number | null;
  cannotCombine?: string;
  findings: Finding[];
  /** One for each draw. */
  meshes: InspectedMesh[];
  /** One for each draw of Combine's result. */
  combinedMeshes: BatchRow[];
  materials: Omit<MaterialRow, 'lines'>[];
  textures: TextureRow[];
}
