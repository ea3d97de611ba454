import { availableParallelism } from 'node:os';
import type { Uri } from 'vscode';
import { type BuildControls, type BuildOutcome, buildRecipes, describeBuild, findRecipes } from '../../files/build';
import { InputError } from '../../gltf/errors';
import { range } from '../../util/collections';
import { plural } from '../../util/format';
import { log, notify } from '../messages';
import { nameOf, urlOf } from '../uris';
import { type ModelWorker, startWorker } from '../workers';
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
    async ({ signal, report }) => {
      const done = new AbortController();
      const newRunner = (): BuildControls['runners'][number] => {
        let worker: ModelWorker | undefined;
        return (job) => (worker ??= startWorker(AbortSignal.any([signal, done.signal]))).build(job);
      };
      return buildRecipes(workspaceStorage, recipes, {
        signal,
        runners: range(availableParallelism()).map(newRunner),
        onOutcome: logOutcome,
        onProgress: (count, total) => report(`${count} of ${total}`, 100 / total),
      }).finally(() => done.abort());
    },
    false,
  );
  const trouble = outcomes.find(({ error, overruns }) => error || overruns.length);
  const example = trouble ? ` ${withPath(trouble.file, trouble.error ?? trouble.overruns[0])}` : '';
  notify(trouble ? 'Warning' : 'Information', describeBuild(outcomes) + example, { 'Show report': () => log().show() });
  return outcomes;
}
