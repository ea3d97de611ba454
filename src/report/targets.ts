// What the importers of each target read. docs/engines.md has their shortcomings.
import type { Target } from './report-types';

/** Beyond what every importer reads. A result uses one of these only where its source did, or its target takes it. */
export interface Takes {
  readonly name: string;
  /** Any texture slot on any of four UV sets, each with its own sampler. */
  readonly uvSetForEachSlot: boolean;
  /** Vertex colours, at more than 8 bits. */
  readonly vertexTints: boolean;
  /** UVs as normalized 16-bit integers. */
  readonly shortUvs: boolean;
  /**
   * Textures and factors as glTF multiplies them, so that either can stand for the other: alpha, emissive colour and
   * strength, normal scale, and the factors of material extensions.
   */
  readonly bakedFactors: boolean;
  /** Whether names may hold Godot's hints for materials. */
  readonly materialHints: boolean;
  /** What becomes of repeated meshes that are not copied: `refused` files do not load, and `usual` needs no asking. */
  readonly instancing: 'refused' | 'offered' | 'usual';
  /** Geometry codecs that its importer cannot read, even with an add-on. */
  readonly refusedCodecs: readonly string[];
  /** The values of --textures and the like that its importer cannot read, even with an add-on. */
  readonly refusedFormats: readonly string[];
  /** The longest side at which an image file is imported unscaled, if it is a power of two too. */
  readonly importedImageSide?: number;
}

/** Where the source was right in an importer, so is the result. */
const PORTABLE = {
  uvSetForEachSlot: false,
  vertexTints: false,
  shortUvs: false,
  bakedFactors: false,
  materialHints: true,
};
const UNITY: Takes = {
  ...PORTABLE,
  name: 'Unity',
  instancing: 'offered',
  refusedCodecs: [],
  refusedFormats: ['webp'],
  importedImageSide: 2048,
};
const GODOT: Takes = {
  ...PORTABLE,
  name: 'Godot',
  instancing: 'refused',
  refusedCodecs: ['draco', 'meshopt'],
  refusedFormats: ['quantized'],
};

/** An avatar travels between programs, so it gets what UniVRM reads, whatever the target. */
const AVATAR: Takes = { ...GODOT, name: 'VRM', refusedFormats: ['quantized', 'webp'] };

const TAKES: Record<Target, Takes> = {
  unity: UNITY,
  'unity-srp': UNITY,
  godot: GODOT,
  web: {
    name: 'the web',
    uvSetForEachSlot: true,
    vertexTints: true,
    shortUvs: true,
    bakedFactors: true,
    materialHints: false,
    instancing: 'usual',
    refusedCodecs: [],
    refusedFormats: [],
  },
};

export function takesOf(target: Target, isAvatar: boolean): Takes {
  return isAvatar ? AVATAR : TAKES[target];
}
