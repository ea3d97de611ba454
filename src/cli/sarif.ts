import { version } from '../../package.json';
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { readFile } from '../files/open';
import { asFolder, relativePath, sibling } from '../files/storage';
import { RULES } from '../report/catalog';
import type { CheckedFile } from './check';
import { urlOf, workspace } from './terminal';

const LEVELS = { off: 'none', info: 'note', warning: 'warning', error: 'error' };
const ALL_RULES = {
  ...RULES,
  'max-draws': {
    title: 'More draw calls than the limit',
    severity: 'error',
    help: 'Combine the model, or raise --max-draws.',
  },
  'recipe-limit': {
    title: "A result is over its recipe's limit",
    severity: 'error',
    help: "Change the recipe's options or inputs, or raise its limit.",
  },
} as const;

/** Code scanning wants paths from the root of the repository, wherever the check was run. */
async function findRepository(): Promise<URL> {
  const start = asFolder(urlOf('.'));
  for (let folder = start; ; folder = sibling(folder, '..')) {
    if (await workspace.storage.stat(sibling(folder, '.git'))) return folder;
    if (sibling(folder, '..').href === folder.href) return start;
  }
}

function artifactOf(file: string, repository: URL): object {
  return { uri: relativePath(repository, urlOf(file)).split('/').map(encodeURIComponent).join('/') };
}

/** The line of each finding. Code-scanning services need one even for a binary file, which gets its first. */
async function linesOf({ file, recipe, findings }: CheckedFile): Promise<number[]> {
  if (!findings.length || recipe || !/\.gltf$/i.test(file)) return findings.map(() => 1);
  const text = new TextDecoder().decode(await readFile(workspace.storage, urlOf(file)));
  const tree = parseTree(text);
  return findings.map(({ pointer }) => {
    const path = pointer
      .split('/')
      .slice(1)
      .map((step) => (/^\d+$/.test(step) ? Number(step) : step));
    return text.slice(0, (tree && findNodeAtLocation(tree, path)?.offset) ?? 0).split('\n').length;
  });
}

async function resultsOf(checked: CheckedFile, repository: URL): Promise<object[]> {
  const lines = await linesOf(checked);
  return checked.findings.map(({ rule, severity, message, pointer, fixedByCombine }, i) => ({
    ruleId: rule,
    ruleIndex: Object.keys(ALL_RULES).indexOf(rule),
    level: LEVELS[severity],
    message: messageFrom(checked.recipe ? `${checked.file}: ${message}` : message),
    locations: [
      {
        physicalLocation: {
          artifactLocation: artifactOf(checked.recipe ?? checked.file, repository),
          region: { startLine: lines[i] },
        },
        logicalLocations: pointer ? [{ fullyQualifiedName: pointer, kind: 'object' }] : undefined,
      },
    ],
    properties: { fixedByCombine },
  }));
}

/** SARIF reads "[text](target)" as a link even in plain text, and a model's names must not make one. */
function messageFrom(text: string): { text: string } {
  return { text: text.replaceAll('](', '] (') };
}

/** A SARIF 2.1.0 log. Files that could not be checked are notifications, not results. */
export async function toSarif(files: CheckedFile[]): Promise<object> {
  const repository = await findRepository();
  const results: object[] = [];
  for (const file of files) results.push(...(await resultsOf(file, repository)));
  const rules = Object.entries(ALL_RULES).map(([id, { title, severity, help }]) => ({
    id,
    shortDescription: { text: title },
    fullDescription: { text: `${title}. ${help}` },
    help: { text: help },
    defaultConfiguration: severity === 'off' ? { enabled: false } : { level: LEVELS[severity] },
  }));
  const failures = files.flatMap(({ file, error }) =>
    error
      ? [
          {
            level: 'error',
            message: messageFrom(error),
            locations: [{ physicalLocation: { artifactLocation: artifactOf(file, repository) } }],
          },
        ]
      : [],
  );
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'OneDraw', version, rules } },
        invocations: [{ executionSuccessful: !failures.length, toolExecutionNotifications: failures }],
        results,
      },
    ],
  };
}
