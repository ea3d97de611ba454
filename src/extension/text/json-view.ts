import { Disposable, EventEmitter, window, workspace, type Uri } from 'vscode';
import { InputError } from '../../util/errors';
import type { OpenModels } from '../open-models';
import { isTextModel } from '../uris';
import { JSON_SCHEME, jsonViewOf, modelOfText } from './json-uri';

export async function showJson(model: Uri): Promise<void> {
  await window.showTextDocument(isTextModel(model) ? model : jsonViewOf(model), { preview: false });
}

export function registerJsonView(models: OpenModels): Disposable {
  const changes = new EventEmitter<Uri>();
  return Disposable.from(
    changes,
    models.onDidOpen((model) =>
      model.onDidChange((change) => change === 'model' && changes.fire(jsonViewOf(model.uri))),
    ),
    workspace.registerTextDocumentContentProvider(JSON_SCHEME, {
      onDidChange: changes.event,
      async provideTextDocumentContent(document) {
        const { model, dispose } = models.hold(modelOfText(document)!);
        try {
          await model.loaded;
          if (model.fault) throw new InputError(model.fault);
          return await model.worker.text();
        } finally {
          // The tab appears only after the text does; letting go at once would read the model twice.
          setTimeout(dispose, 2000);
        }
      },
    }),
  );
}
