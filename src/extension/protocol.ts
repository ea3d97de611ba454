// Everything that the extension and its webviews say to each other. The webviews import only these types.
import type { Attachment } from '../combine/join/input';
import type { CombineOptions, OptionSpec } from '../combine/options';
import type { Finding, Report, Target } from '../report/report-types';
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
  /** Names it from one export to the next. */
  selector: string;
  name: string;
  depth: number;
  kind: 'mesh' | 'bone' | 'camera' | 'light' | 'group';
}

/** A finding, or an error from the Khronos validator with its code for a rule. */
export type Listed = Omit<Finding, 'rule'> & { rule: string };

export type Fact = [label: string, value: string];

export interface MaterialDetails {
  facts: Fact[];
  slots: { slot: string; image?: number; facts: Fact[] }[];
  extensions: { name: string; facts: Fact[] }[];
}

export interface Inspection {
  fileBytes: number;
  scene: string;
  scenes: string[];
  /** The name of each target on offer. */
  targets: Record<Target, string>;
  tree: TreeRow[];
  report: Report;
  findings: Listed[];
  materials: MaterialDetails[];
  /** The name of the model's own recipe. */
  recipe?: string;
  /** The patterns of nodes that are kept separate. */
  marks: { pattern: string; nodes: number[] }[];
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
  /** The names of its materials, and of their images. */
  source: string;
  image?: string;
}

/** The `extras` of the GLB that is made for the viewer. */
export interface DisplayExtras {
  /** `source` on the copy of a node, `firstDraw` on a mesh that is shown as it is, `ranges` on one that holds many draws. */
  node: { source?: number; firstDraw?: number; ranges?: DrawRange[] };
  /** For each draw with part IDs: its runs of triangles, each as its end and the source part's name. */
  scene: { parts?: Record<number, [end: number, name: string][]> };
}

export interface DisplayImage {
  mimeType: string;
  byteLength: number;
  tiles: AtlasTile[];
}

/** A model reaches a 3D view in two messages, so that its shape can be shown while its images are on their way. */
export type ToViewer =
  | { type: 'scene' /* payload: the display GLB */ }
  | { type: 'images'; images: DisplayImage[] /* payload: their files, one after another */ }
  | Failed;

/** What a right click in the editor hands to the command that is picked. */
export interface MenuContext {
  model: string;
  /** The node under the pointer. */
  node: number;
  selectedNodes: number[];
}

export type ToEditor =
  | { type: 'inspection' /* payload: an Inspection as JSON */ }
  | { type: 'reveal' /* payload: draw indices as JSON */ }
  | { type: 'unreadable'; message: string }
  | ToViewer;

export type FromEditor =
  | Ready
  | { type: 'drawn' }
  | { type: 'removeMark'; pattern: string }
  | { type: 'openRecipe' }
  | { type: 'showScene'; scene?: string }
  | { type: 'showVariant'; variant?: string }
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
export type ToCompare = { side: number } & ({ type: 'figures'; figures: Figures } | ToViewer);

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

/** What is wrong with some options, in the page's words. */
export type FieldFaults = Partial<Record<keyof CombineOptions, string>>;

export interface OptionsForm {
  names: string[];
  specs: Record<keyof CombineOptions, OptionSpec>;
  /** As the recipe or Settings have them. */
  choices: Choices;
  rig: Rig;
  /** The name of the recipe that they come from. */
  recipe?: string;
  /** The patterns that single files keep separate. */
  marks: string[];
}

export interface OptionsPlan {
  rigs: RigSummary[];
  fields: FieldFaults;
  outline?: PlanOutline;
  output?: { path: string; exists: boolean };
  fault?: string;
}

export type ToOptions =
  | { type: 'form'; form: OptionsForm }
  | { type: 'plan'; plan: OptionsPlan }
  | { type: 'curves'; curves: Curve[] }
  | Failed;

export type FromOptions = Ready | { type: 'plan' | 'combine' | 'save' | 'saveAs'; choices: Choices };
