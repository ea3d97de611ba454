import { Hover, languages, MarkdownString, Range, type Disposable, type DocumentSelector } from 'vscode';
import type { OpenModels } from '../open-models';
import { markdownText } from '../plain-text';
import { JSON_SCHEME, modelOfText } from './json-uri';
import { commandLink } from './links';

export const MODEL_TEXT: DocumentSelector = [{ pattern: '**/*.[gG][lL][tT][fF]' }, { scheme: JSON_SCHEME }];

const LINKS = { 'onedraw.combine': 'Combine meshes', 'onedraw.combineWithOptions': 'With options…' };

export function registerHovers(models: OpenModels): Disposable {
  return languages.registerHoverProvider(MODEL_TEXT, {
    async provideHover({ uri }, { line, character }) {
      const model = models.find(modelOfText(uri));
      await model?.loaded;
      const found = model && !model.fault && (await model.worker.hover(line, character));
      if (!found) return undefined;
      const links = Object.entries(LINKS).map(
        ([command, title]) => `[${title}](${commandLink(command, model.uri.toString())})`,
      );
      const paragraphs = [
        `**${markdownText(found.title)}**`,
        // A long hover scrolls, and its end is out of sight.
        ...(found.offersCombine ? [links.join(' · ')] : []),
        ...found.lines.map(markdownText),
      ];
      const markdown = new MarkdownString(paragraphs.join('\n\n'));
      markdown.isTrusted = { enabledCommands: Object.keys(LINKS) };
      return new Hover(markdown, new Range(...found.span));
    },
  });
}
