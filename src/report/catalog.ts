import type { ReportSettings, RuleId, Severity, Target } from './report-types';

export const TARGETS: Record<Target, string> = {
  unity: 'Unity (built-in pipeline)',
  'unity-srp': 'Unity (URP and HDRP)',
  godot: 'Godot (Forward+)',
  web: 'Web (three.js)',
};

export const SEVERITIES: readonly Severity[] = ['off', 'info', 'warning', 'error'];

/** docs/rules.md has a section for each id. Findings of one severity are listed in this order. */
export const RULES: Record<RuleId, { title: string; severity: Severity }> = {
  'dynamic-vertex-limit': { title: 'Too many vertices for dynamic batching', severity: 'warning' },
  'dynamic-attribute-limit': { title: 'Too many vertex attributes for dynamic batching', severity: 'warning' },
  'unbatched-meshes': { title: 'Meshes share a material but not a draw call', severity: 'warning' },
  'mirrored-transform': { title: 'A mirrored transform breaks the batch', severity: 'warning' },
  'multi-pass': { title: 'The material needs several passes', severity: 'info' },
  lightmap: { title: 'Lightmapped meshes batch only within one lightmap', severity: 'info' },
  'blend-order': { title: 'Blended meshes batch only in depth order', severity: 'info' },
  'static-batch-memory': { title: 'Static batching copies repeated meshes', severity: 'info' },
  'duplicate-material': { title: 'Equal materials under different names', severity: 'warning' },
  'atlas-candidate': { title: 'Materials could share an atlas', severity: 'warning' },
  'split-character': { title: 'One character in several skinned meshes', severity: 'warning' },
  'bone-influences': { title: 'More than four bones a vertex', severity: 'info' },
  'skinning-cost': { title: 'Costly skinning', severity: 'off' },
  'unused-attribute': { title: 'Vertex attributes that nothing reads', severity: 'off' },
  'left-apart': { title: 'Draws that Combine leaves apart', severity: 'info' },
};

export const DEFAULT_REPORT_SETTINGS: ReportSettings = { target: 'unity', severities: {}, secondUvIsLightmap: true };
