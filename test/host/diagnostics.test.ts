import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../browser/eventually';
import { uri, watchMessages, withSetting } from './support';

const { commands, languages, DiagnosticSeverity } = vscode;

const diagnosticsOf = (file: vscode.Uri) => languages.getDiagnostics(file).filter(({ source }) => source === 'OneDraw');
const ruleOf = ({ code }: vscode.Diagnostic) => (code as { value: string } | undefined)?.value;
const findVertexLimit = (file: vscode.Uri) =>
  diagnosticsOf(file).find((diagnostic) => ruleOf(diagnostic) === 'dynamic-vertex-limit');
const vertexLimit = (file: vscode.Uri) => eventually(() => findVertexLimit(file) ?? assert.fail('no finding yet'));
const activeInput = () => vscode.window.tabGroups.activeTabGroup.activeTab?.input;

async function openText(path: string) {
  const editor = await vscode.window.showTextDocument(uri(path));
  return { editor, document: editor.document, file: editor.document.uri };
}

async function hoverText(document: vscode.TextDocument, text: string) {
  const position = document.positionAt(document.getText().indexOf(text) + 2);
  const hovers = await commands.executeCommand<vscode.Hover[]>('vscode.executeHoverProvider', document.uri, position);
  return hovers.flatMap(({ contents }) => contents as vscode.MarkdownString[]);
}

describe('opening', () => {
  it('shows a .glb in the editor and a .gltf as text', async () => {
    await commands.executeCommand('vscode.open', uri('plain/trio.glb'));
    await eventually(() => assert.equal((activeInput() as vscode.TabInputCustom).viewType, 'onedraw.model'));
    await commands.executeCommand('vscode.open', uri('text/trio.gltf'));
    await eventually(() => assert.ok(activeInput() instanceof vscode.TabInputText));
  });
});

describe('findings', () => {
  it('mark the mesh in a .gltf, follow unsaved edits, and clear when it is fixed', async () => {
    const { editor, document, file } = await openText('text/trio.gltf');
    const { range } = await vertexLimit(file);
    assert.equal(document.getText(range), '"name": "Ball"');

    await editor.edit((edit) => edit.insert(new vscode.Position(1, 0), '\n\n'));
    await eventually(() => assert.equal(findVertexLimit(file)!.range.start.line, range.start.line + 2));

    await editor.edit((edit) => edit.insert(new vscode.Position(1, 0), '?'));
    await eventually(() =>
      assert.match(
        diagnosticsOf(file)
          .map(({ message }) => message)
          .join(),
        /^trio\.gltf: its JSON is broken/,
      ),
    );

    const json = JSON.parse(document.getText().replace('?', ''));
    for (const node of json.nodes) if (node.name !== 'Left') delete node.mesh;
    await editor.edit((edit) => edit.replace(new vscode.Range(0, 0, document.lineCount, 0), JSON.stringify(json)));
    await eventually(() => assert.deepEqual(diagnosticsOf(file), []));
  });

  it('clear when the file closes', async () => {
    const { file } = await openText('text/trio.gltf');
    await vertexLimit(file);
    await commands.executeCommand('workbench.action.closeAllEditors');
    await eventually(() => assert.deepEqual(diagnosticsOf(file), []));
  });

  it('are absent from a well-made model of one mesh', async () => {
    const { document, file } = await openText('text/cube.gltf');
    await eventually(async () => assert.match((await hoverText(document, '"Cube"'))[0].value, /^\*\*Cube\*\*/));
    assert.deepEqual(diagnosticsOf(file), []);
  });

  it('go on past a mistyped rule setting, which is named', async () => {
    const messages = watchMessages();
    await withSetting('rules.dynamic-vertex-limit', 'loud', async () => {
      const { file } = await openText('text/trio.gltf');
      assert.equal((await vertexLimit(file)).severity, DiagnosticSeverity.Warning);
    });
    assert.match(messages.join(), /onedraw\.rules\.dynamic-vertex-limit is "loud"/);
  });

  it('take the severity that the settings give their rule', async () => {
    const { file } = await openText('text/trio.gltf');
    assert.equal((await vertexLimit(file)).severity, DiagnosticSeverity.Warning);
    await withSetting('rules.dynamic-vertex-limit', 'error', () =>
      eventually(() => assert.equal(findVertexLimit(file)!.severity, DiagnosticSeverity.Error)),
    );
    await withSetting('rules.dynamic-vertex-limit', 'off', () =>
      eventually(() => assert.equal(findVertexLimit(file), undefined)),
    );
  });

  it('offer Combine as a quick fix', async () => {
    const { file } = await openText('text/trio.gltf');
    await eventually(async () => {
      const [fix] = await commands.executeCommand<vscode.CodeAction[]>(
        'vscode.executeCodeActionProvider',
        file,
        (await vertexLimit(file)).range,
      );
      assert.deepEqual(
        [fix.title, fix.command!.command, String(fix.command!.arguments)],
        ['Combine meshes', 'onedraw.combine', String(file)],
      );
    });
  });

  it("move into a .glb's read-only JSON while that is open", async () => {
    const model = uri('plain/trio.glb');
    await commands.executeCommand('vscode.open', model);
    await vertexLimit(model);
    await commands.executeCommand('onedraw.showJson', model);
    const { document } = await eventually(() => vscode.window.activeTextEditor ?? assert.fail('no text yet'));
    assert.equal(document.getText((await vertexLimit(document.uri)).range), '"name": "Ball"');
    assert.deepEqual(diagnosticsOf(model), []);
  });
});

describe('a hover', () => {
  it('holds no link but its own, whatever a mesh is called', async () => {
    const { document } = await openText('hostile/trio.gltf');
    await eventually(async () => {
      const [{ value, isTrusted }] = await hoverText(document, '"<img');
      assert.ok(value.startsWith(String.raw`**\<img src\=x\> \[run\]\(command\:workbench`));
      assert.deepEqual(value.match(/(?<=\]\()command:[\w.]+/g), [
        'command:onedraw.combine',
        'command:onedraw.combineWithOptions',
      ]);
      assert.deepEqual(isTrusted, { enabledCommands: ['onedraw.combine', 'onedraw.combineWithOptions'] });
    });
  });
});

describe('a hover on a finding', () => {
  it('leaves out what the finding says', async () => {
    const { document, file } = await openText('text/trio.gltf');
    await eventually(async () => {
      assert.match((await vertexLimit(file)).message, /over Unity's 300[^]*saves 2 draws/);
      const [{ value }] = await hoverText(document, '"Ball",\n      "primitives"');
      assert.match(value, /720 triangles/);
      assert.doesNotMatch(value, /300|saves/);
    });
  });
});
