import { formatBytes, formatCount } from '../../util/format';
import { atlasMemory } from './pages';
import { longestSideOf } from './place';
import type { AtlasSettings, LayerDesign } from './types';

/** Why materials cannot share an atlas. */
export interface AtlasObstacle {
  readonly code: 'texture' | 'bleed' | 'page-size' | 'triangle-limit';
  /** A clause, without a full stop. */
  readonly cause: string;
}

export function isObstacle(outcome: object): outcome is AtlasObstacle {
  return 'cause' in outcome;
}

export function overflow(layer: LayerDesign, settings: AtlasSettings): AtlasObstacle {
  const side = longestSideOf(layer, settings);
  for (const { sources, used } of layer.tileSets) {
    const tile = used?.regions.rects.find(({ width, height }) => Math.max(width, height) > side);
    if (!tile) continue;
    const size = `${formatCount(tile.width)} x ${formatCount(tile.height)} texels`;
    const bytes = formatBytes(atlasMemory({ layers: [{ ...layer, ...tile }] }));
    return {
      code: 'page-size',
      cause: `"${sources[0].material.name}" would need a tile of ${size} (${bytes}), more than a page of ${side} holds`,
    };
  }
  const shape = layer.aspect ? ', whose shape a normal map without tangents fixes' : '';
  return { code: 'page-size', cause: `the tiles would not fit one page of ${side} texels${shape}` };
}

export function tooManyTriangles(added: number, allowed: number): AtlasObstacle {
  const limit = `over ${formatCount(allowed)} for each draw saved`;
  return {
    code: 'triangle-limit',
    cause: `cuts at texture borders would take the added triangles to ${formatCount(added)}, ${limit}`,
  };
}

export const tooFewUvSets: AtlasObstacle = {
  code: 'texture',
  cause: 'their mappings would need more UV sets than engines are sure to have',
};

export function needsLaterUvSet(name: string): AtlasObstacle {
  return { code: 'texture', cause: `"${name}" would need a second UV set, which only --target web adds` };
}

export function softens(name: string): AtlasObstacle {
  return { code: 'texture', cause: `a texture of "${name}" would be enlarged, and lose the crisp look of its filter` };
}

export function bleeds(name: string): AtlasObstacle {
  return {
    code: 'bleed',
    cause: `seen from afar, "${name}" would show the colour, glow or alpha of the tiles beside it`,
  };
}

export function smears(name: string): AtlasObstacle {
  return {
    code: 'texture',
    cause: `"${name}" reaches past the clamped edge of a texture, which would look different from afar`,
  };
}
