import { ViewColumn, window } from 'vscode';
import { OPTIONS, resolveOptions } from '../../combine/options';
import type { Job } from '../../files/job';
import { unique } from '../../util/collections';
import { faultOf } from '../messages';
import type { FromOptions, ToOptions } from '../protocol';
import { nameOf } from '../uris';
import { Page } from '../views/page';
import { inWorker, Latest } from '../workers';
import { combineOne } from './one';
import { saveRecipe } from './recipes';

/** A prop that is taken off its bone becomes a part of the scene. */
function withChoices(start: Job, choices: Pick<Job, 'options' | 'attachments'>): Job {
  const props = (start.attachments ?? []).map(({ file }) => file);
  const loose = props.filter((prop) => !choices.attachments?.some(({ file }) => file === prop));
  return { ...start, ...choices, inputs: unique([...start.inputs, ...loose]) };
}

/** Shows the options beside the plan that they lead to. */
export function showOptionsDialog(start: Job): void {
  const panel = window.createWebviewPanel('onedraw.options', `Combine ${nameOf(start.inputs[0])}`, ViewColumn.Active, {
    retainContextWhenHidden: true,
  });
  const planning = new Latest();
  let job = start;
  const answer = async (make: () => Promise<ToOptions>): Promise<void> => {
    const message = await faultOf(async () => page.post(await make()));
    if (message) await page.post({ type: 'failed', message });
  };
  const form = async (): Promise<ToOptions> => ({
    type: 'form',
    names: job.inputs.map(nameOf),
    specs: OPTIONS,
    choices: { options: resolveOptions(job.options), attachments: job.attachments ?? [] },
    rig:
      job.inputs.length + (job.attachments?.length ?? 0) > 1
        ? await inWorker((worker) => worker.rig(job), planning.next())
        : { bones: [], props: [] },
    keptNodes: job.selection?.keepNodes?.length ?? 0,
  });
  // The curves take many plans, so they follow the one that was asked for.
  const plan = (planned: Job): Promise<ToOptions> =>
    inWorker(async (worker) => {
      if (planned.inputs.length > 1) await page.post({ type: 'bones', rigs: await worker.bones(planned) });
      await page.post({ type: 'plan', outline: await worker.planOutline(planned) });
      return { type: 'curves', curves: await worker.curves(planned) };
    }, planning.next());
  const page: Page<ToOptions, FromOptions> = new Page(panel, 'options', '', async (message) => {
    if (message.type === 'ready') return answer(form);
    job = withChoices(start, message.choices);
    if (message.type === 'plan') return answer(() => plan(job));
    if (message.type === 'saveRecipe') return saveRecipe(job);
    if ((await combineOne(job))?.written.length) panel.dispose();
  });
  panel.onDidDispose(() => planning.dispose());
}
