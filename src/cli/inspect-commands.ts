import { InvalidArgumentError, Option, type Command } from 'commander';
import { DEFAULT_REPORT_SETTINGS, SEVERITIES, TARGETS } from '../report/catalog';
import type { CheckFlags } from './check';
import type { InspectFlags } from './inspect';

function addSeverity(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, rule, severity] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!rule) throw new InvalidArgumentError(`Write it as ID=${SEVERITIES.join('|')}.`);
  return { ...earlier, [rule]: severity };
}

function parseCount(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

function addRuleOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--target <TARGET>', 'the engine whose rules apply')
        .choices(Object.keys(TARGETS))
        .default(DEFAULT_REPORT_SETTINGS.target),
    )
    .option('--rule <ID=SEVERITY>', `set a rule to ${SEVERITIES.join(', ')}; may be repeated`, addSeverity)
    .option(
      '--root <FOLDER>',
      'a further folder from which models may take their files',
      (folder, earlier: string[] = []) => [...earlier, folder],
    )
    .option('--no-lightmap-uv', "count a second UV set that no texture names as unused, not as a lightmap's");
}

export function addInspectCommands(program: Command): void {
  addRuleOptions(program.command('inspect'))
    .description("explain a model's draw calls, and what Combine would leave")
    .argument('<MODEL>', 'a .glb, .gltf or .vrm file')
    .option('--all', 'list every mesh, not only the largest')
    .option('--json', 'print JSON')
    .action(async (path: string, flags: InspectFlags) => {
      process.exitCode = await (await import('./inspect')).runInspect(path, flags);
    });
  addRuleOptions(program.command('check'))
    .description('lint models for draw calls that could be saved')
    .argument('<MODEL|RECIPE|FOLDER...>', 'models, recipes, or folders to search')
    .option('--max-draws <N>', 'fail where a model has more draw calls', parseCount)
    .addOption(new Option('--format <FORMAT>', 'what to print').choices(['text', 'json', 'sarif']).default('text'))
    .action(async (paths: string[], flags: CheckFlags) => {
      process.exitCode = await (await import('./check')).runCheck(paths, flags);
    });
}
