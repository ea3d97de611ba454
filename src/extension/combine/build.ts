import type { Uri } from 'vscode';
import { type BuildOutcome, buildRecipes, describeBuild, findRecipes } from '../../files/build';
import { InputError } from '../../util/errors';
import { plural } from '../../util/format';
import { log, notify } from '../messages';
import { nameOf, urlOf } from '../uris';
import { workspaceStorage } from '../workspace-storage';
import { withPath } from './each';
import { withProgress } from './run';

function logOutcome({ file, status, error, overruns }: BuildOutcome): void {
  if (error) log().error(withPath(file, error));
  else if (status !== 'unchanged') log().info(withPath(file, status));
  for (const overrun of overruns) log().warn(withPath(file, overrun));
}

/** "Build recipes": what `onedraw build` does. */
export async function build(targets: Uri[]): Promise<BuildOutcome[]> {
  if (!targets.length) throw new InputError('Open a folder to build its recipes.');
  const recipes = await findRecipes(workspaceStorage, targets.map(urlOf));
  if (!recipes.length)
    throw new InputError(`${nameOf(targets[0])}: there is no NAME.onedraw.json recipe in this folder.`);
  const outcomes = await withProgress(
    `Building ${plural(recipes.length, 'recipe')}`,
    ({ lanes, signal, report }) =>
      buildRecipes(workspaceStorage, recipes, {
        signal,
        runners: lanes.map((worker) => (job) => worker().build(job)),
        onOutcome: logOutcome,
        onProgress: (count, total) => report(`${count} of ${total}`, count / total),
      }),
    false,
  );
  const trouble = outcomes.find(({ error, overruns }) => error || overruns.length);
  const example = trouble ? ` ${withPath(trouble.file, trouble.error ?? trouble.overruns[0])}` : '';
  notify(trouble ? 'Warning' : 'Information', describeBuild(outcomes) + example, { 'Show report': () => log().show() });
  return outcomes;
}
