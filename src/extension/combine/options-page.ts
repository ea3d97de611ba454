// The options beside the plan that they lead to. The page holds the user's changes; all else is read afresh.
import { CancellationError, type Disposable, type Uri, ViewColumn, type WebviewPanel, window } from 'vscode';
import { OPTIONS, resolveOptions } from '../../combine/options';
import { inputsOf, type Job, outputOf } from '../../files/job';
import { RECIPE_SUFFIX } from '../../files/recipe-format';
import { unique } from '../../util/collections';
import { InputError, OptionError } from '../../util/errors';
import { explain, faultOf, ignoreCancellation } from '../messages';
import { jobOfModel, type ModelJob, recipePlaces, tasksOfRecipe, withOwnMarks } from '../model-recipe';
import type { Choices, FromOptions, OptionsForm, OptionsPlan, ToOptions } from '../protocol';
import { jobFromSettings } from '../settings';
import { SourceWatcher } from '../source-watcher';
import { hrefOf, nameOf, pathOf, uriOf } from '../uris';
import { Page, restorePages } from '../views/page';
import { completeStep } from '../walkthrough';
import { inWorker, Latest } from '../workers';
import { workspaceStorage } from '../workspace-storage';
import { combineOne } from './one';
import { fieldFaultOf, findBadFields, inPageWords, outlineInPageWords } from './page-words';
import { saveRecipe, updateRecipe } from './recipes';

const VIEW = 'onedraw.options';

/** What some files start from: a recipe, a model's own recipe, or Settings. */
async function startOf(files: Uri[]): Promise<ModelJob> {
  const [first] = files;
  if (files.length > 1) return { job: await withOwnMarks(jobFromSettings(files)) };
  if (!RECIPE_SUFFIX.test(first.path)) return jobOfModel(first);
  const [{ job }, other] = await tasksOfRecipe(first);
  if (other || job.kit)
    throw new InputError(`${nameOf(first)}: it makes many results, and the options page shows one. Edit it as text.`);
  return { job, recipe: first };
}

/** A prop that is taken off its bone becomes a part of the scene. */
function withChoices(start: Job, choices: Choices): Job {
  const props = (start.attachments ?? []).map(({ file }) => file);
  const loose = props.filter((prop) => !choices.attachments.some(({ file }) => file === prop));
  return { ...start, ...choices, inputs: unique([...start.inputs, ...loose]) };
}

class OptionsPage {
  private readonly page: Page<ToOptions, FromOptions>;
  private readonly work = new Latest();
  private readonly watcher = new SourceWatcher(() => void this.sendForm());
  private start?: ModelJob;

  constructor(
    private readonly panel: WebviewPanel,
    private readonly files: Uri[],
  ) {
    this.page = new Page(panel, 'options', JSON.stringify(files.map(hrefOf)), (message) => this.receive(message));
    panel.onDidDispose(() => {
      this.work.dispose();
      this.watcher.dispose();
    });
  }

  private async receive(message: FromOptions): Promise<void> {
    if (message.type === 'ready') return this.sendForm();
    const { job: start, recipe } = this.start!;
    const job = withChoices(start, message.choices);
    switch (message.type) {
      case 'plan':
        return this.sendPlan(job);
      case 'save':
        return updateRecipe(recipe!, job, start);
      case 'saveAs':
        return saveRecipe(job);
      case 'combine':
        if ((await combineOne(job))?.written.length) this.panel.dispose();
    }
  }

  private watch(sources: string[]): void {
    const models = this.files.filter(({ path }) => !RECIPE_SUFFIX.test(path));
    this.watcher.watch([...this.files, ...models.flatMap(recipePlaces)].map(hrefOf).concat(sources));
  }

  /** The page answers each form by asking for a plan. */
  private async sendForm(): Promise<void> {
    const signal = this.work.next();
    this.watch([]);
    const send = async (): Promise<void> => {
      const { job, recipe } = (this.start = await startOf(this.files));
      this.watch(inputsOf(job));
      const isOutfit = inputsOf(job).length > 1;
      const form: OptionsForm = {
        names: job.inputs.map(nameOf),
        specs: OPTIONS,
        choices: { options: resolveOptions(job.options), attachments: job.attachments ?? [] },
        rig: isOutfit ? await inWorker((worker) => worker.rig(job), signal) : { bones: [], props: [] },
        recipe: recipe && nameOf(recipe),
        marks: Object.values(job.rules ?? {}).flatMap(({ keep = [] }) => keep),
      };
      await this.page.post({ type: 'form', form });
    };
    const message = await faultOf(send).catch(ignoreCancellation);
    if (message) await this.page.post({ type: 'failed', message: inPageWords(message) });
  }

  private async sendPlan(job: Job): Promise<void> {
    const signal = this.work.next();
    const post = (plan: OptionsPlan): Promise<void> => this.page.post({ type: 'plan', plan });
    const fields = findBadFields(job.options!);
    if (Object.keys(fields).length) return post({ rigs: [], fields });
    await inWorker(async (worker) => {
      try {
        const { href } = outputOf(job);
        const output = { path: pathOf(href), exists: !!(await workspaceStorage.stat(new URL(href))) };
        const { rigs, outline, fault } = await worker.outline(job);
        await post({ rigs, fields, output, fault, outline: outline && outlineInPageWords(outline) });
        if (!outline) return;
        completeStep('planned');
        // The curves take many plans, so they follow the one that was asked for.
        await this.page.post({ type: 'curves', curves: await worker.curves() });
      } catch (error) {
        if (error instanceof CancellationError) throw error;
        if (error instanceof OptionError) await post({ rigs: [], fields: fieldFaultOf(error) });
        else await post({ rigs: [], fields, fault: inPageWords(explain(error)) });
      }
      this.watch(await worker.sources());
    }, signal);
  }
}

export async function showOptionsPage(files: Uri[]): Promise<void> {
  const { job } = await startOf(files);
  const title = `Combine ${nameOf(job.inputs[0])}`;
  new OptionsPage(window.createWebviewPanel(VIEW, title, ViewColumn.Active, { retainContextWhenHidden: true }), files);
}

export function registerOptionsPages(): Disposable {
  return restorePages(VIEW, (panel, hrefs: string[]) => new OptionsPage(panel, hrefs.map(uriOf)));
}
