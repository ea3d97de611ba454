import { InvalidArgumentError, Option, type Command } from 'commander';
import { flagName, OPTIONS, type OptionSpec } from '../combine/options';
import type { BuildFlags } from './build';
import type { CombineFlags } from './combine';

function flagOf(key: string, spec: OptionSpec): Option {
  const flag = flagName(key);
  switch (spec.type) {
    case 'boolean':
      return new Option(spec.default ? `--no-${flag}` : `--${flag}`, spec.description.replace(/^.* Off: /, ''));
    case 'choice':
      return new Option(`--${flag} <MODE>`, `${spec.description} Default: ${spec.default}.`).choices(spec.choices);
    case 'budget':
      return new Option(`--${flag} <B>`, spec.description);
    case 'text':
      return new Option(`--${flag} <${spec.item}>`, spec.description);
    case 'list':
      return new Option(`--${flag} <${spec.item}>`, `${spec.description} May be repeated.`).argParser(
        (item, earlier: string[] = []) => [...earlier, item],
      );
    case 'integer':
      return new Option(
        `--${flag} <N>`,
        spec.description + (spec.default ? ` Default: ${spec.default}.` : ''),
      ).argParser((text) => (/^\d+$/.test(text) ? Number(text) : text));
  }
}

function addAttachment(text: string, earlier: CombineFlags['attach'] = []): CombineFlags['attach'] {
  const [, file, bone] = /^(.+?\.(?:glb|gltf|vrm))=(.+)$/i.exec(text) ?? [];
  if (!file) throw new InvalidArgumentError('Write it as FILE=BONE, such as sword.glb=hand.r.');
  return [...earlier, { file, bone }];
}

export function addCombineCommand(program: Command): void {
  const command = program
    .command('combine')
    .description('merge meshes and pack textures; several models become one')
    .argument('<MODEL...>', '.glb, .gltf or .vrm files, or one NAME.onedraw.json recipe')
    .option('-o, --output <FILE>', 'Where to write. Default: NAME.combined.glb beside the source.')
    .option('-f, --force', 'Replace files that are already there.')
    .option('--dry-run', 'Show the plan, and write nothing.')
    .option('--json', 'Print JSON.')
    .addOption(
      new Option('--each', 'Combine each model, or each model below a folder, on its own.').conflicts([
        'output',
        'attach',
      ]),
    )
    .option('--out-dir <FOLDER>', "With --each: where the results go, under their sources' names and in their tree.")
    .addOption(
      new Option('--format <FORM>', 'With --each: the form of the results. Default: glb.').choices(['glb', 'gltf']),
    )
    .option('--shared-atlas', 'With --each: put all the results on one atlas and one material.')
    .option('--attach <FILE=BONE>', 'Hang a prop on a bone. May be repeated.', addAttachment);
  for (const [key, spec] of Object.entries(OPTIONS)) command.addOption(flagOf(key, spec));
  command.action(async (paths: string[], flags: CombineFlags) => {
    // Only the flags that were typed, so that a recipe's own options stand.
    const typed = Object.keys(OPTIONS).filter((key) => command.getOptionValueSource(key) === 'cli');
    const options = Object.fromEntries(typed.map((key) => [key, command.getOptionValue(key) as unknown]));
    process.exitCode = await (await import('./combine')).runCombine(paths, flags, options);
  });
}

export function addBuildCommand(program: Command): void {
  program
    .command('build')
    .description('run recipes, and pass over the results whose inputs have not changed')
    .argument('[FOLDER|RECIPE...]', 'recipes, or folders to search for them', ['.'])
    .option('-f, --force', 'Build everything, and replace pages that were repainted.')
    .option('--json', 'Print JSON.')
    .action(async (paths: string[], flags: BuildFlags) => {
      process.exitCode = await (await import('./build')).runBuild(paths, flags);
    });
}
