import { groupSome } from '../util/collections';

/** Why a draw is not part of a larger one. docs/reasons.md explains each code. */
export type ReasonCode =
  | 'kept'
  | 'not-selected'
  | 'engine-name'
  | 'extension'
  | 'other-scene'
  | 'zero-scale'
  | 'instanced'
  | 'moving'
  | 'attachment'
  | 'character'
  | 'joint-limit'
  | 'fold-look'
  | 'morph'
  | 'repeated'
  | 'vertex-limit'
  | 'primitive-mode'
  | 'attributes'
  | 'extras'
  | 'order'
  | 'volume'
  | 'sides'
  | 'shading'
  | 'variants'
  | 'kept-material'
  | 'texture'
  | 'texture-budget'
  | 'page-size'
  | 'geometry-budget'
  | 'option';

export interface Reason {
  code: ReasonCode;
  /** A full sentence of plain text. It may quote names from the model. */
  message: string;
}

export interface Memory {
  geometryBytes: number;
  textureBytes: number;
}

/** One draw call of the result. */
export interface BatchSummary {
  name: string;
  /** Indices into the list of the source's draws. */
  draws: number[];
  vertices: number;
  /** Absent on the main batch, which the others are apart from. */
  reason?: Reason;
}

/** Options that are off by default and would save further draws. */
export interface Offer {
  options: { moving?: 'fold'; attachments?: 'fold'; repeats?: 'instance' };
  /** The same as command-line flags, such as "--moving fold". */
  flags: string;
  /** Such as "Fold moving parts". */
  title: string;
  drawsAfter: number;
}

/** What Combine will do, as plain data. The panel, hovers and --dry-run all show this. */
export interface PlanSummary {
  drawsBefore: number;
  drawsAfter: number;
  before: Memory;
  after: Memory;
  /** One for each draw call of the result. */
  batches: BatchSummary[];
  pages: { slot: string; width: number; height: number; materials: string[] }[];
  offers: Offer[];
  /** Set where combining would change nothing: the reason, as a sentence. */
  nothingToGain?: string;
}

/** The batches that are apart, by the code of their reason. */
export function batchesByReason(batches: BatchSummary[]): Map<ReasonCode, BatchSummary[]> {
  return groupSome(batches, ({ reason }) => reason?.code);
}
