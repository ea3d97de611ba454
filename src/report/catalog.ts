import type { ReportSettings, RuleId, Severity, Target } from './report-types';

export const TARGETS: Record<Target, string> = {
  unity: 'Unity (built-in pipeline)',
  'unity-srp': 'Unity (URP and HDRP)',
  godot: 'Godot (Forward+)',
  web: 'Web (three.js)',
};

export const SEVERITIES: readonly Severity[] = ['off', 'info', 'warning', 'error'];

/** docs/rules.md has a section for each id. Findings of one severity are listed in this order. */
export const RULES: Record<RuleId, { title: string; severity: Severity; help: string }> = {
  'dynamic-vertex-limit': {
    title: 'Too many vertices for dynamic batching',
    severity: 'warning',
    help: 'Merge the meshes, or mark them static.',
  },
  'dynamic-attribute-limit': {
    title: 'Too many vertex attributes for dynamic batching',
    severity: 'warning',
    help: 'Merge the meshes, or export fewer attributes.',
  },
  'unbatched-meshes': {
    title: 'Meshes share a material but not a draw call',
    severity: 'warning',
    help: 'Merge the meshes that move together.',
  },
  'mirrored-transform': {
    title: 'A mirrored transform breaks the batch',
    severity: 'warning',
    help: 'Apply the negative scale, or merge the meshes.',
  },
  'multi-pass': {
    title: 'The material needs several passes',
    severity: 'info',
    help: 'Merge the meshes, so that each pass is drawn once.',
  },
  lightmap: {
    title: 'Lightmapped meshes batch only within one lightmap',
    severity: 'info',
    help: 'Merge the meshes, and bake one lightmap for them.',
  },
  'blend-order': {
    title: 'Blended meshes batch only in depth order',
    severity: 'info',
    help: 'Mask what needs no blending.',
  },
  'static-batch-memory': {
    title: 'Static batching copies repeated meshes',
    severity: 'info',
    help: 'Instance the repeated meshes instead.',
  },
  'duplicate-material': {
    title: 'Equal materials under different names',
    severity: 'warning',
    help: 'Use one material for all of them.',
  },
  'atlas-candidate': {
    title: 'Materials could share an atlas',
    severity: 'warning',
    help: 'Pack their textures and colours into an atlas.',
  },
  'split-character': {
    title: 'One character in several skinned meshes',
    severity: 'warning',
    help: 'Merge its parts into one skinned mesh.',
  },
  'bone-influences': {
    title: 'More than four bones a vertex',
    severity: 'info',
    help: 'Limit the weights to four on export.',
  },
  'skinning-cost': { title: 'Costly skinning', severity: 'off', help: 'Remove bones that deform nothing.' },
  'unused-attribute': {
    title: 'Vertex attributes that nothing reads',
    severity: 'off',
    help: 'Leave them out on export.',
  },
  'defeats-culling': {
    title: 'One large batch defeats culling',
    severity: 'info',
    help: 'Split it by place, with --cells auto.',
  },
  'left-apart': {
    title: 'Draws that Combine leaves apart',
    severity: 'info',
    help: 'Use the option that the finding names.',
  },
};

export const DEFAULT_REPORT_SETTINGS: ReportSettings = { target: 'unity', severities: {}, secondUvIsLightmap: true };
