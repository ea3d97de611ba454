import { groupSome } from '../util/collections';
import type { Credit } from '../util/credit';
import type { Memory } from '../util/memory';

/** Why a draw is not part of a larger one. docs/reasons.md explains each code. */
export type ReasonCode =
  | 'kept'
  | 'not-selected'
  | 'group'
  | 'cell'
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
  | 'first-person'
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
  | 'triangle-limit'
  | 'distance'
  | 'bleed'
  | 'option';

export type BudgetName = 'textureBudget' | 'geometryBudget';

export interface Reason {
  code: ReasonCode;
  /** A full sentence of plain text. It may quote names from the model. */
  message: string;
  /** The option to raise, where a budget is all that keeps it apart. */
  budget?: BudgetName;
}

/** One draw call of the result. */
export interface BatchSummary {
  name: string;
  /** Indices into the list of the source's draws. */
  draws: number[];
  vertices: number;
  /** Absent on the main batch, which the others are apart from. */
  reason?: Reason;
  /** Its cell's number, where there are cells. */
  cell?: number;
}

/** What is left after frustum culling, on average over views from inside. */
export interface InView {
  draws: number;
  triangles: number;
}

/** Options that are off by default and would save further draws, or triangles in view. */
export interface Offer {
  options: {
    moving?: 'fold';
    attachments?: 'fold';
    repeats?: 'instance' | 'copy';
    alpha?: string[];
    dropExtras?: true;
    secondUv?: 'drop';
    cells?: 'auto';
  } & Partial<Record<BudgetName, string>>;
  /** The same as command-line flags, such as "--moving fold". */
  flags: string;
  /** Such as "Fold moving parts". */
  title: string;
  drawsAfter: number;
  after: Memory;
  /** For cells, which add draws in all and save those that are out of view. */
  inView?: { before: InView; after: InView };
  /** For cells: the one that each of the source's draws would go to. */
  cells?: (number | null)[];
}

/** Draws against memory, for one budget. */
export interface Curve {
  budget: BudgetName;
  /** What it is now, in bytes; null for no limit. */
  limit: number | null;
  /** Each has more bytes and fewer draws than the last. `setting` is the option's value. */
  points: { setting: string; bytes: number; draws: number }[];
}

export interface PageSummary {
  slot: string;
  width: number;
  height: number;
  format: string;
  /** The encoder's, from 0 to 100, where the page is lossy. */
  quality?: number;
  materials: string[];
}

/** What Combine will do, as plain data. The panel, hovers and --dry-run all show this. */
export interface PlanSummary {
  drawsBefore: number;
  drawsAfter: number;
  trianglesBefore: number;
  trianglesAfter: number;
  before: Memory;
  after: Memory;
  /** One for each draw call of the result. */
  batches: BatchSummary[];
  /** Where there are cells. */
  inView?: InView;
  pages: PageSummary[];
  offers: Offer[];
  /** What the user should know of the result, as sentences. */
  notes: string[];
  /** One for each input that names its authors or its terms. */
  credits: Credit[];
  /** Set where combining would change nothing: the reason, as a sentence. */
  nothingToGain?: string;
}

/** The batches that are apart, by the code of their reason. */
export function batchesByReason(batches: BatchSummary[]): Map<ReasonCode, BatchSummary[]> {
  return groupSome(batches, ({ reason }) => reason?.code);
}

/** What became of one file's bones in a joined skeleton. */
export interface RigSummary {
  file: string;
  matched: { bone: string; match: string }[];
  /** Bones that it adds. */
  grafted: string[];
  /** Bones for which the file was refused. */
  unmatched: string[];
}

/** A run of triangles in a merged mesh, which a ray's hit can be looked up in. */
export interface TriangleRange {
  batch: string;
  first: number;
  count: number;
}

/** What became of a source node that was drawn. */
export interface NodeSummary {
  node: string;
  /** Among the source's nodes. It is the node's part ID. */
  index: number;
  /** The names of the batches that it went into. */
  batches: string[];
  /** Absent where its mesh stays on it, is instanced, or is compressed with Draco. */
  ranges?: TriangleRange[];
}

export function cellsByDraw(batches: readonly Pick<BatchSummary, 'draws' | 'cell'>[]): (number | null)[] {
  const cells: number[] = [];
  for (const { draws, cell } of batches) for (const draw of cell === undefined ? [] : draws) cells[draw] = cell!;
  return Array.from(cells, (cell) => cell ?? null);
}
