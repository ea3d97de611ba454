import { fileURLToPath } from 'node:url';
import { type BuildOutcome, buildRecipes, describeBuild, findRecipes } from '../files/build';
import { withPaths } from '../files/combine';
import { MODEL_SUFFIX } from '../files/find';
import { causeOf } from '../files/storage';
import { sortBy } from '../util/collections';
import { InputError } from '../util/errors';
import { formatCount, plural } from '../util/format';
import { describeRemarks } from './combine-text';
import { pathOf, printError, printJson, printLines, urlOf, workspace } from './terminal';
import { allRunners } from './threads';

export interface BuildFlags {
  force?: boolean;
  json?: boolean;
}

/** One line that rewrites itself, where someone is watching. Empty text clears it. */
function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

function printOutcome({ file, status, error, overruns, report }: BuildOutcome, isQuiet: boolean): void {
  const url = new URL(file);
  if (status !== 'unchanged' || overruns.length) showProgress('');
  if (error) printError(`${pathOf(url)}: ${causeOf(url, error)}`);
  if (!isQuiet && status === 'removed') printLines([`${pathOf(url)}: removed, since no recipe makes it now`]);
  if (!isQuiet && report) {
    const change = `${formatCount(report.drawsBefore)} -> ${plural(report.drawsAfter, 'draw call')}`;
    printLines([`${pathOf(url)}: ${report.written.length ? change : 'nothing to gain'}`, ...describeRemarks(report)]);
  }
  for (const overrun of overruns) printError(`${pathOf(url)}: ${overrun}`);
}

/** Returns the exit code: 2 where something failed, else 1 where a result is over a limit. */
export async function runBuild(paths: string[], { force, json = false }: BuildFlags): Promise<number> {
  const recipes = await findRecipes(workspace.storage, paths.map(urlOf));
  if (!recipes.length) throw new InputError(`There is no NAME.onedraw.json recipe in ${paths.join(', ')}.`);
  const stray = recipes.find(({ pathname }) => MODEL_SUFFIX.test(pathname));
  if (stray) throw new InputError(`${pathOf(stray)}: it is a model, not a recipe. Use onedraw combine.`);
  const outcomes = await buildRecipes(workspace.storage, recipes, {
    force,
    runners: allRunners().map((runner) => (job) => runner({ job, digested: true })),
    onOutcome: (outcome) => printOutcome(outcome, json),
    onProgress: (done, total) => showProgress(`Building: ${formatCount(done)} of ${formatCount(total)}`),
  });
  showProgress('');
  if (json) {
    const rows = outcomes.map(({ recipe, file, report, ...outcome }) => ({
      recipe: fileURLToPath(recipe),
      file: fileURLToPath(file),
      ...outcome,
      report: report && withPaths(report),
    }));
    printJson(sortBy(rows, ({ file }) => file));
  } else printLines([describeBuild(outcomes)]);
  if (outcomes.some(({ error }) => error)) return 2;
  return Number(outcomes.some(({ overruns }) => overruns.length));
}
