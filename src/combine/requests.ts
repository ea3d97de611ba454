// The changes to materials that the user asks for by name: --alpha and --drop-extras.
import { type Gltf, hasExtras, type Material, type Model } from '../gltf/model';
import { shaderSettingsOf } from '../gltf/vrm-materials';
import { quoteNames } from '../report/phrases';
import { animatedMaterials } from '../scene/likeness';
import type { Survey } from '../scene/survey';
import { LEGACY_SHADER, withAlphaMode } from '../scene/toon/legacy';
import { plural } from '../util/format';
import { nameMatcher } from './globs';
import { type AlphaRule, type CombineOptions, parseAlphaRule } from './options';
import { materialNames } from './patterns';

/** For each material, what the last --alpha rule that matches it asks for. */
export function alphaRequests(json: Gltf, { alpha }: CombineOptions): (AlphaRule['mode'] | undefined)[] {
  const rules = alpha
    .map((text) => parseAlphaRule(text)!)
    .map(({ pattern, mode }) => ({ matches: nameMatcher([pattern]), mode }));
  return rules.length ? materialNames(json).map((name) => rules.findLast(({ matches }) => matches(name))?.mode) : [];
}

function requestedMaterials({ json }: Model, options: CombineOptions): Material[] {
  const modes = alphaRequests(json, options);
  // A clip may drive a material's extras.
  const animated = options.dropExtras ? animatedMaterials(json) : undefined;
  return json.materials.map((material, index) => {
    const mode = modes[index];
    const withAlpha: Material =
      mode === 'opaque' || mode === 'mask' ? { ...material, alphaMode: mode === 'mask' ? 'MASK' : 'OPAQUE' } : material;
    if (mode === 'opaque') withAlpha.alphaCutoff = undefined;
    const settings = shaderSettingsOf(material);
    if (withAlpha !== material && settings?.shader === LEGACY_SHADER)
      withAlpha.extensions = { ...material.extensions, VRM: withAlphaMode(settings, withAlpha.alphaMode!) };
    return animated && !animated.has(index) && hasExtras(material) ? { ...withAlpha, extras: undefined } : withAlpha;
  });
}

/** The survey of the model as the options would have it. The model itself is not changed. */
export function asRequested(survey: Survey, options: CombineOptions): Survey {
  const asksForAny = options.alpha.length || options.dropExtras;
  return asksForAny ? survey.withMaterials(requestedMaterials(survey.model, options)) : survey;
}

/** What the requests give up, as sentences. */
export function describeRequests({ json }: Model, options: CombineOptions): string[] {
  const modes = alphaRequests(json, options);
  const changed = (mode: AlphaRule['mode'], isChanged: (material: Material) => boolean): string =>
    quoteNames(materialNames(json).filter((_, index) => modes[index] === mode && isChanged(json.materials[index])));
  const opaque = changed('opaque', ({ alphaMode = 'OPAQUE' }) => alphaMode !== 'OPAQUE');
  const masked = changed('mask', ({ alphaMode }) => alphaMode !== 'MASK');
  const merged = changed(
    'merge',
    ({ alphaMode, extensions }) => alphaMode === 'BLEND' || !!extensions?.KHR_materials_transmission,
  );
  const withExtras = options.dropExtras ? json.materials.filter(hasExtras).length : 0;
  return [
    opaque && `The transparency of ${opaque}, as asked.`,
    masked && `The alpha mode of ${masked}, now masked, as asked.`,
    merged && `The sorting of ${merged}, as asked.`,
    withExtras ? `The extras of ${plural(withExtras, 'material')}, as asked.` : '',
  ].filter(Boolean);
}
