// Times builds and "Check all" in the packaged extension.
import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Workbench } from '../test/browser/workbench';
import { until } from './editor';
import { clearResults, type FeatureFolder } from './features';
import { median, ONEDRAW, type Row, timeProcess } from './figures';

const RUNS = 3;

async function timeBuild(workbench: Workbench, name: string): Promise<number> {
  await workbench.file(name).click({ button: 'right' });
  await workbench.page.getByRole('menuitem', { name: 'Build recipes', exact: true }).hover();
  await workbench.page.keyboard.press('Enter');
  const start = Date.now();
  const end = await until(workbench.notification(/[1-9]\d* built, 0 unchanged\./));
  await workbench.reset();
  clearResults(workbench.path(name));
  return end - start;
}

async function timeCheckAll(workbench: Workbench, name: string): Promise<string> {
  const result = name.replace('.glb', '.result.glb');
  timeProcess([...ONEDRAW, 'combine', workbench.path(name), '--output', workbench.path(result)]);
  await workbench.rightClick([name, result], 'Compare models');
  const { view } = workbench;
  await until(view.locator('.compare[aria-busy="false"]'));
  await view.getByRole('button', { name: 'Check all' }).click();
  const start = Date.now();
  const verdict = view.getByText(/^At most /);
  const end = await until(verdict);
  const [pictures] = /\d+ pictures/.exec(await verdict.innerText())!;
  await workbench.reset();
  return `${end - start} ms, ${pictures}`;
}

export async function* benchEditorFeatures(features: FeatureFolder[], models: string[]): AsyncGenerator<Row> {
  const paths = [...features.map(({ folder }) => folder), ...models];
  const workbench = await Workbench.start({
    prepare: (folder) => paths.forEach((path) => cpSync(path, join(folder, basename(path)), { recursive: true })),
  });
  try {
    for (const model of features.map(({ folder }) => basename(folder))) {
      const taken: number[] = [];
      for (let run = 0; run < RUNS; run++) taken.push(await timeBuild(workbench, model));
      yield { feature: 'Command: Build recipes', model, figure: `${median(taken)} ms` };
    }
    for (const model of models.map((path) => basename(path)))
      yield { feature: 'Compare: Check all', model, figure: await timeCheckAll(workbench, model) };
  } finally {
    await workbench.stop();
  }
}
