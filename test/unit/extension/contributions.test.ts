import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { configuration, recipeSchema } from '../../../scripts/contributions';

const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'));
const { contributes } = readJson('package.json');

describe("the extension's manifest", () => {
  it('has the settings and the recipe schema of the current options; `npm run contributions` writes them', () => {
    assert.deepEqual(contributes.configuration, configuration);
    assert.deepEqual(readJson(contributes.jsonValidation[0].url), recipeSchema);
  });

  it('puts only declared commands in its menus', () => {
    const declared = contributes.commands.map(({ command }: { command: string }) => command);
    const used = Object.values<{ command: string }[]>(contributes.menus).flat();
    assert.deepEqual(
      used.filter(({ command }) => !declared.includes(command)),
      [],
    );
  });
});
