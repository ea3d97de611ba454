// Everything that the extension and its webviews say to each other. The webviews import only these types.
import type { Attachment } from '../combine/join/input';
import type { CombineOptions, OptionSpec } from '../combine/options';
import type { Report, Target } from '../report/report-types';
import type { Curve, Offer, PageSummary, PlanSummary, Reason, RigSummary } from '../report/summary';
import type { Memory } from '../util/memory';

/** Large data crosses as a run of chunks; the message that follows the run receives it as its payload. */
export type Frame<Message> = { chunk: Uint8Array; offset: number; total: number } | { message: Message };

export interface Ready {
  type: 'ready';
}

export interface Failed {
  type: 'failed';
  message: string;
}

/** One node of the scene. Rows come in depth-first order. */
export interface TreeRow {
  node: number;
  name: string;
  depth: number;
  kind: 'mesh' | 'bone' | 'camera' | 'light' | 'group';
}

export interface Inspection {
  fileBytes: number;
  scene: number;
  scenes: string[];
  /** The name of each target on offer. */
  targets: Record<Target, string>;
  tree: TreeRow[];
  report: Report;
  /** Faults that leave the rest of the model showable. */
  warnings: string[];
  /** Why there will be no plan. */
  planFault?: string;
}

/** The run of a displayed primitive that holds one of the source's draws. */
export interface DrawRange {
  draw: number;
  firstIndex: number;
  indices: number;
  firstVertex: number;
  vertices: number;
}

export interface AtlasTile {
  x: number;
  y: number;
  width: number;
  height: number;
  source: string;
}

/** The `extras` of the GLB that is made for the viewer. */
export interface DisplayExtras {
  /** `firstDraw` on a mesh that is shown as it is, `ranges` on one that holds many draws. */
  node: { firstDraw?: number; ranges?: DrawRange[] };
  /** For each draw with part IDs: its runs of triangles, each as its end and the source part's name. */
  scene: { parts?: Record<number, [end: number, name: string][]> };
  image: { atlasTiles?: AtlasTile[] };
}

/** What a right click in the editor hands to the command that is picked. */
export interface MenuContext {
  model: string;
  /** The node under the pointer. */
  node: number;
  selectedNodes: number[];
}

export type ToEditor =
  | { type: 'inspection' /* payload: an Inspection as JSON */ }
  | { type: 'scene' /* payload: the display GLB */ }
  | { type: 'reveal' /* payload: draw indices as JSON */ }
  | { type: 'mark'; nodes: number[]; kept: boolean }
  | Failed;

export type FromEditor =
  | Ready
  | { type: 'drawn' }
  | { type: 'kept'; nodes: number[] }
  | { type: 'showScene'; scene: number }
  | { type: 'target'; target: Target }
  | { type: 'takeOffer'; options: Offer['options'] }
  | { type: 'command'; command: 'combine' | 'combineWithOptions' | 'compare' };

export interface Figures extends Memory {
  name: string;
  draws: number;
  triangles: number;
  materials: number;
  fileBytes: number;
}

/** Side 0 is the model before, and side 1 the model after. */
export type ToCompare = { side: number } & ({ type: 'side'; figures: Figures /* payload: the display GLB */ } | Failed);

/** A plan without its lists of draws, and with like reasons grouped. */
export interface PlanOutline extends Pick<
  PlanSummary,
  'drawsBefore' | 'drawsAfter' | 'trianglesBefore' | 'trianglesAfter' | 'before' | 'after' | 'notes' | 'nothingToGain'
> {
  pages: Omit<PageSummary, 'materials'>[];
  offers: Offer[];
  apart: (Reason & { draws: number; names: string[] })[];
}

/** The files of an outfit that could hang on a bone, and the bones on offer. */
export interface Rig {
  bones: string[];
  props: { file: string; name: string }[];
}

export interface Choices {
  options: CombineOptions;
  attachments: Attachment[];
}

export type ToOptions =
  | {
      type: 'form';
      names: string[];
      specs: Record<keyof CombineOptions, OptionSpec>;
      choices: Choices;
      rig: Rig;
      keptNodes: number;
    }
  | { type: 'plan'; outline: PlanOutline }
  | { type: 'bones'; rigs: RigSummary[] }
  | { type: 'curves'; curves: Curve[] }
  | Failed;

export type FromOptions = Ready | { type: 'plan' | 'combine' | 'saveRecipe'; choices: Choices };
