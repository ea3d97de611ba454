import { isCount } from '../gltf/model';
import { InputError, OptionError } from '../util/errors';

export interface CombineOptions {
  target: 'unity' | 'unity-srp' | 'godot' | 'web';
  keep: string[];
  only: string[];
  keepMaterial: string[];
  /** Names of nodes to leave out. One that starts with "!" names what stays. */
  remove: string[];
  /** The name or index of the one scene to keep; empty keeps all. */
  scene: string | number;
  /** Names of subtrees that each merge on their own. */
  group: string[];
  /** "auto", or a cell's side in metres; empty for no cells. */
  cells: string | number;
  partIds: boolean;
  attachments: 'keep' | 'fold';
  moving: 'keep' | 'fold';
  repeats: 'auto' | 'instance' | 'copy';
  atlas: boolean;
  merge: boolean;
  atlasSize: number;
  /** Gutter width in texels; null sizes each gutter from its texture. */
  padding: number | null;
  powerOfTwo: boolean;
  shrink: boolean;
  /** The most that the result may cost: "auto", "none", a multiple of the source such as "1.5x", or a size such as "64MiB". */
  textureBudget: string;
  geometryBudget: string;
  maxVertices: number;
  compression: 'source' | 'none' | 'draco' | 'meshopt';
  dropExtension: string[];
  textures: 'source' | 'png' | 'jpeg' | 'webp' | 'ktx2';
  /** The longest side of any image; null for no limit. */
  maxTextureSize: number | null;
  quantize: boolean;
  /** Further folders from which models may take their files. */
  root: string[];
  /** Rules such as "Leaves*=mask": `opaque`, `mask` or `merge`, by material name. */
  alpha: string[];
  dropExtras: boolean;
  secondUv: 'auto' | 'keep' | 'repack' | 'drop';
}

export interface Selection {
  /** Subtrees picked by node index, as a viewer does. They add to `only` and `group`. */
  onlyNodes?: number[];
  groupNodes?: number[];
  /** Patterns that were given for many models, and so need not match in this one. */
  sharedPatterns?: string[];
}

export type OptionSpec = { title: string; description: string } & (
  | { type: 'boolean'; default: boolean }
  | { type: 'integer'; default: number | null; minimum: number; maximum: number }
  | { type: 'choice'; default: string; choices: string[] }
  | { type: 'budget'; default: string }
  | { type: 'text'; default: string; item: string }
  | { type: 'list'; default: string[]; item: string }
);

/** The one definition of each option. Flags, settings, the dialog and the recipe schema all come from it. */
export const OPTIONS: Record<keyof CombineOptions, OptionSpec> = {
  target: {
    type: 'choice',
    choices: ['unity', 'unity-srp', 'godot', 'web'],
    default: 'unity',
    title: 'Target',
    description:
      'The engine whose batching rules explain the draw calls, and that the result is for. Only web, for three.js and Babylon.js, gives up being portable to save draws.',
  },
  keep: {
    type: 'list',
    item: 'GLOB',
    default: [],
    title: 'Keep nodes',
    description: 'Names of nodes to leave apart, with everything below them. They still share the atlas.',
  },
  only: {
    type: 'list',
    item: 'GLOB',
    default: [],
    title: 'Only nodes',
    description: 'Names of the subtrees to combine; the rest stays as it is.',
  },
  keepMaterial: {
    type: 'list',
    item: 'GLOB',
    default: [],
    title: 'Keep materials',
    description: 'Names of materials that the game swaps or tints.',
  },
  remove: {
    type: 'list',
    item: 'GLOB',
    default: [],
    title: 'Remove nodes',
    description: 'Names of nodes to leave out of the result, with everything below them. !NAME stays.',
  },
  scene: {
    type: 'text',
    item: 'NAME|INDEX',
    default: '',
    title: 'Scene',
    description: 'The one scene to keep, by name or index.',
  },
  group: {
    type: 'list',
    item: 'GLOB',
    default: [],
    title: 'Groups',
    description: 'Names of subtrees that each merge on their own, under their node, such as rooms.',
  },
  cells: {
    type: 'text',
    item: 'auto|METRES',
    default: '',
    title: 'Cells',
    description: 'Split still geometry by place, for culling: into cubes of this side, or as is cheapest from inside.',
  },
  partIds: {
    type: 'boolean',
    default: false,
    title: 'Part IDs',
    description: 'Give each vertex the ID of its source node, with the names, as EXT_mesh_features.',
  },
  attachments: {
    type: 'choice',
    choices: ['keep', 'fold'],
    default: 'keep',
    title: 'Props on bones',
    description: 'Keep rigid props on bones swappable, or fold them into the skin.',
  },
  moving: {
    type: 'choice',
    choices: ['keep', 'fold'],
    default: 'keep',
    title: 'Moving parts',
    description: 'Keep one batch for each moving node, or fold them into one skinned mesh.',
  },
  repeats: {
    type: 'choice',
    choices: ['auto', 'instance', 'copy'],
    default: 'auto',
    title: 'Repeated meshes',
    description: 'Copy repeated meshes while the geometry budget lasts, instance them on the GPU, or always copy.',
  },
  atlas: {
    type: 'boolean',
    default: true,
    title: 'Build an atlas',
    description: 'Pack textures and colours into an atlas. Off: one mesh for each material.',
  },
  merge: {
    type: 'boolean',
    default: true,
    title: 'Merge meshes',
    description: 'Merge meshes. Off: they stay apart and share one atlas and skeleton.',
  },
  atlasSize: {
    type: 'integer',
    minimum: 64,
    maximum: 16384,
    default: 4096,
    title: 'Atlas size',
    description: 'The longest side of an atlas page, in texels.',
  },
  padding: {
    type: 'integer',
    minimum: 0,
    maximum: 256,
    default: null,
    title: 'Padding',
    description: 'Gutter around each tile, in texels. Unset: 8 to 32, by texture size.',
  },
  powerOfTwo: {
    type: 'boolean',
    default: false,
    title: 'Power-of-two pages',
    description: 'Give pages sides that are powers of two.',
  },
  shrink: {
    type: 'boolean',
    default: false,
    title: 'Shrink to one page',
    description: 'Scale textures down to fit one page.',
  },
  textureBudget: {
    type: 'budget',
    default: 'auto',
    title: 'Texture budget',
    description:
      'The most texture memory that the result may take, such as 2x, 64MiB or none. Auto is 1.5x the source.',
  },
  geometryBudget: {
    type: 'budget',
    default: 'auto',
    title: 'Geometry budget',
    description: 'The most geometry memory that the result may take, such as 3x, 64MiB or none. Auto is 2x the source.',
  },
  maxVertices: {
    type: 'integer',
    minimum: 3,
    maximum: 100_000_000,
    default: 1_000_000,
    title: 'Vertices in a batch',
    description: 'Split larger batches by place, for culling or 16-bit indices.',
  },
  compression: {
    type: 'choice',
    choices: ['source', 'none', 'draco', 'meshopt'],
    default: 'source',
    title: 'Compression',
    description: 'Compress like the source, not at all (plain glTF with PNG or JPEG), or with a given codec.',
  },
  textures: {
    type: 'choice',
    choices: ['source', 'png', 'jpeg', 'webp', 'ktx2'],
    default: 'source',
    title: 'Texture format',
    description: "The format of all the result's images. With jpeg, those with alpha stay PNG.",
  },
  maxTextureSize: {
    type: 'integer',
    minimum: 64,
    maximum: 16384,
    default: null,
    title: 'Largest texture',
    description: 'Scale larger textures down to this side, and keep pages within it.',
  },
  quantize: {
    type: 'boolean',
    default: false,
    title: 'Quantize',
    description: 'Store geometry and clips in fewer bits.',
  },
  alpha: {
    type: 'list',
    item: 'GLOB=MODE',
    default: [],
    title: 'Alpha',
    description:
      'Make materials opaque or mask, by name; or merge them, which keeps their blending and gives up their sorting.',
  },
  dropExtras: {
    type: 'boolean',
    default: false,
    title: 'Drop extras',
    description: 'Drop the extras of materials, and those that keep meshes apart.',
  },
  secondUv: {
    type: 'choice',
    choices: ['auto', 'keep', 'repack', 'drop'],
    default: 'auto',
    title: 'Second UV set',
    description:
      'For one that no texture samples: repack it for a lightmap where it is an unwrap, keep its values, always repack it, or drop it.',
  },
  dropExtension: {
    type: 'list',
    item: 'NAME',
    default: [],
    title: 'Drop extensions',
    description: 'glTF extensions to remove before combining.',
  },
  root: {
    type: 'list',
    item: 'FOLDER',
    default: [],
    title: 'Further folders',
    description: 'Folders outside the workspace from which models may take their files.',
  },
};

/** `keepMaterial` becomes `keep-material`. */
export function flagName(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export interface AlphaRule {
  pattern: string;
  mode: 'opaque' | 'mask' | 'merge';
}

export function parseAlphaRule(text: string): AlphaRule | undefined {
  const [, pattern, mode] = /^(.+)=(opaque|mask|merge)$/s.exec(text) ?? [];
  return pattern ? ({ pattern, mode } as AlphaRule) : undefined;
}

/** Every pattern that the options name nodes or materials by. */
export function patternsOf(options: Partial<CombineOptions>): string[] {
  const { keep = [], only = [], keepMaterial = [], alpha = [], remove = [], group = [] } = options;
  const alphaPatterns = alpha.flatMap((rule) => parseAlphaRule(rule)?.pattern ?? []);
  return [...keep, ...only, ...group, ...keepMaterial, ...alphaPatterns, ...remove.map(withoutException)];
}

export const withoutException = (pattern: string): string => pattern.replace(/^!(?=.)/s, '');

export const BUDGET_PATTERN = '^(auto|none|(\\d+(?:\\.\\d+)?) ?(x|B|KiB|MiB|GiB))$';

/** A budget other than "auto", as a multiple of the source or as bytes. */
export function parseBudget(text: string): { times?: number; bytes?: number } | undefined {
  if (text === 'none') return { bytes: Infinity };
  const [, , amount, unit] = new RegExp(BUDGET_PATTERN).exec(text) ?? [];
  if (unit === 'x') return Number(amount) >= 1 ? { times: Number(amount) } : undefined;
  return unit ? { bytes: Number(amount) * 1024 ** ['B', 'KiB', 'MiB', 'GiB'].indexOf(unit) } : undefined;
}

const isCellSetting = (value: unknown): boolean =>
  value === '' || value === 'auto' || (/^[\d.]+$/.test(String(value)) && Number(value) > 0);

/** What a value must be, where it is something else. */
export function expectation(spec: OptionSpec, value: unknown): string | undefined {
  switch (spec.type) {
    case 'boolean':
      return typeof value === 'boolean' ? undefined : 'true or false';
    case 'choice':
      return spec.choices.includes(value as string) ? undefined : `one of ${spec.choices.join(', ')}`;
    case 'budget':
      return value === 'auto' || (typeof value === 'string' && parseBudget(value))
        ? undefined
        : 'a multiple from 1x, a size such as 64MiB, none or auto';
    case 'text':
      if (spec === OPTIONS.cells) return isCellSetting(value) ? undefined : 'auto, or a side in metres';
      return typeof value === 'string' || isCount(value) ? undefined : 'a name or an index';
    case 'list':
      if (spec === OPTIONS.alpha && Array.isArray(value) && !value.every((rule) => parseAlphaRule(String(rule))))
        return 'rules such as Leaves*=mask, with opaque, mask or merge';
      return Array.isArray(value) && value.every((item) => typeof item === 'string' && item)
        ? undefined
        : 'a list of names';
    case 'integer': {
      const inRange = Number.isInteger(value) && (value as number) >= spec.minimum && (value as number) <= spec.maximum;
      return inRange || value === spec.default ? undefined : `a whole number from ${spec.minimum} to ${spec.maximum}`;
    }
  }
}

/** Checks options from any source, and fills in the defaults. */
export function resolveOptions(given: object = {}): CombineOptions {
  const options: Record<string, unknown> = Object.fromEntries(
    Object.entries(OPTIONS).map(([key, spec]) => [key, spec.default]),
  );
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(OPTIONS, key)) throw new InputError(`There is no option "${key}".`);
    if (value === undefined) continue;
    const expected = expectation(OPTIONS[key as keyof CombineOptions], value);
    if (expected)
      throw new InputError(`The option ${flagName(key)} must be ${expected}, not ${JSON.stringify(value)}.`);
    options[key] = value;
  }
  if (options.compression === 'none' && ['webp', 'ktx2'].includes(options.textures as string))
    throw new OptionError(
      `--compression none gives PNG or JPEG, so it cannot go with --textures ${options.textures}.`,
      'textures',
    );
  return options as unknown as CombineOptions;
}

export const askedFormatOf = ({
  textures,
}: CombineOptions): Exclude<CombineOptions['textures'], 'source'> | undefined =>
  textures === 'source' ? undefined : textures;
