import { inspectFile } from '../files/inspect';
import { withRoots } from '../files/open';
import type { ReportSettings, Target } from '../report/report-types';
import { resolveReportSettings } from '../report/settings';
import { inspectionLines } from './inspect-text';
import { printJson, printLines, urlOf, workspace } from './terminal';

export interface RuleFlags {
  target?: Target;
  rule?: ReportSettings['severities'];
  lightmapUv?: boolean;
  root?: string[];
}

export interface InspectFlags extends RuleFlags {
  all?: boolean;
  json?: boolean;
}

export function settingsOf({ target, rule, lightmapUv }: RuleFlags): ReportSettings {
  return resolveReportSettings({ target, severities: rule, secondUvIsLightmap: lightmapUv });
}

/** Returns the exit code. Findings never fail an inspection; that is the job of `check`. */
export async function runInspect(path: string, flags: InspectFlags): Promise<number> {
  const inspection = await inspectFile(withRoots(workspace, flags.root), urlOf(path), settingsOf(flags));
  if (flags.json) printJson(inspection);
  else printLines(inspectionLines(inspection, flags.all ?? false));
  return 0;
}
