import { InputError } from '../util/errors';
import { DEFAULT_REPORT_SETTINGS, RULES, SEVERITIES, TARGETS } from './catalog';
import type { ReportSettings } from './report-types';

function expectOneOf(kind: string, value: unknown, choices: readonly string[]): void {
  if (!choices.includes(value as string))
    throw new InputError(`There is no ${kind} ${JSON.stringify(value)}. Choose from ${choices.join(', ')}.`);
}

/** Checks settings from any source, and fills in the defaults. */
export function resolveReportSettings({
  target = DEFAULT_REPORT_SETTINGS.target,
  severities = DEFAULT_REPORT_SETTINGS.severities,
  secondUvIsLightmap = DEFAULT_REPORT_SETTINGS.secondUvIsLightmap,
}: Partial<ReportSettings>): ReportSettings {
  expectOneOf('target', target, Object.keys(TARGETS));
  for (const [rule, severity] of Object.entries(severities)) {
    expectOneOf('rule', rule, Object.keys(RULES));
    expectOneOf('severity', severity, SEVERITIES);
  }
  return { target, severities, secondUvIsLightmap };
}
