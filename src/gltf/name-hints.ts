// Names that engines read as instructions.

/** As Godot's scene importer tests a name: `$hint` anywhere, or `-hint` or `_hint` before any digits and spacing. */
function godotHint(hints: string): RegExp {
  return new RegExp(`\\$(${hints})|[-_](${hints})[\\d\\s_.]*$`, 'i');
}

/** These make a collider or an occluder of the triangles as they are, so one mesh does what several did. */
const TRIANGLE_HINTS = ['col', 'occ'];

const OTHER_HINTS = [
  // Godot never draws these, so merging them would cost their names and save nothing.
  godotHint('colonly|occonly'),
  godotHint('convcol|convcolonly|navmesh|noimp|rigid|vehicle|wheel'),
  // Levels of detail, and Unreal's collision prefixes. Blender may have added ".001".
  /(^|[-_ .])lod_?\d+(\.\d+)?$/i,
  /^(ucx|ubx|ucp|usp)_/i,
  /(^|[-_ .])(collider|collision|navmesh)([-_ .]?\d+)?$/i,
];
const NODE_HINTS = [godotHint(TRIANGLE_HINTS.join('|')), ...OTHER_HINTS];
const MATERIAL_HINT = godotHint('alpha|vcol');
const BLEND_HINT = godotHint('alpha');
/** Godot's glTF reader takes these without a separator too. */
const CLIP_HINT = /[-_]?(loop_mode|loop|cycle|noimp)[\d\s_.]*$|$/i;

export const hasNodeHint = (name = ''): boolean => NODE_HINTS.some((hint) => hint.test(name));

/** The hint that a node's and its mesh's names give, where that is their only one and meshes can merge under it. */
export function mergeableHintOf(...names: (string | undefined)[]): string | undefined {
  const hinted = names.filter((name): name is string => hasNodeHint(name));
  if (hinted.some((name) => OTHER_HINTS.some((hint) => hint.test(name)))) return undefined;
  const hints = TRIANGLE_HINTS.filter((hint) => hinted.some((name) => godotHint(hint).test(name)));
  return hints.length === 1 ? hints[0] : undefined;
}

export const hasMaterialHint = (name = ''): boolean => MATERIAL_HINT.test(name);
/** Godot blends such a material, whatever its alpha mode. */
export const hasBlendHint = (name = ''): boolean => BLEND_HINT.test(name);

/** Adds to a clip's name, and leaves its hint at the end, where it is read. */
export function extendClipName(name: string, addition: string): string {
  return name.replace(CLIP_HINT, (hint) => addition + hint);
}
