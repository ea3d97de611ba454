import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { FromEditor, Inspection, MenuContext, ToEditor } from '../../src/extension/protocol';
import { parsePayload, post, subject, useHost, useRemembered } from '../host';
import { Loading, Notice, Select } from '../ui/controls';
import { Splitter } from '../ui/splitter';
import { Tooltip } from '../ui/tooltip';
import { useModel } from '../viewer/use-model';
import { Dock } from './dock';
import { Outline } from './outline';
import { NOTHING, selectionOfDraws, toggled, type Session } from './selection';
import { Summary } from './summary';
import { TextureView } from './texture-view';
import { Viewport } from './viewport';

export function Editor(): JSX.Element {
  const [inspection, setInspection] = useState<Inspection>();
  const { model, fault, load, fail } = useModel();
  const [selection, setSelection] = useRemembered('selection', NOTHING);
  const [kept, setKept] = useRemembered<number[]>('kept', []);
  const [sizes, setSizes] = useRemembered('sizes', { summary: 280, dock: 230 });
  const [openTexture, setOpenTexture] = useState<number>();
  const [frameCount, setFrameCount] = useState(0);
  const latest = useRef<Inspection>(undefined);
  const frameSelection = (): void => setFrameCount((count) => count + 1);

  const inspect = (next: Inspection): void => {
    const previous = latest.current;
    // Nodes are known by index, which an export may shift; a mark must never land on another node.
    if (previous) {
      const names = [previous, next].map(({ tree }) => new Map(tree.map(({ node, name }) => [node, name])));
      const isSame = (node: number): boolean => names[0].get(node) === names[1].get(node);
      setKept((nodes) => (nodes.every(isSame) ? nodes : nodes.filter(isSame)));
      setSelection((current) =>
        current.nodes.every(isSame) && previous.report.draws.length === next.report.draws.length ? current : NOTHING,
      );
    }
    setInspection((latest.current = next));
  };
  const progress = useHost<ToEditor>((message, payload) => {
    if (message.type === 'inspection') inspect(parsePayload(payload));
    else if (message.type === 'scene') load(payload);
    else if (message.type === 'mark')
      setKept((nodes) => [
        ...nodes.filter((node) => !message.nodes.includes(node)),
        ...(message.kept ? message.nodes : []),
      ]);
    else if (message.type === 'failed') fail(message.message);
    else if (latest.current) {
      setSelection(selectionOfDraws(latest.current.report, parsePayload(payload)));
      setOpenTexture(undefined);
      frameSelection();
    }
  });
  useEffect(() => post<FromEditor>({ type: 'kept', nodes: kept }), [kept]);

  const outline = useMemo(() => inspection && new Outline(inspection.tree, inspection.report.draws), [inspection]);
  const session: Session | undefined = inspection &&
    outline && {
      report: inspection.report,
      outline,
      selection,
      kept,
      frameSelection,
      selectDraws: (draws, toggle) =>
        setSelection(selectionOfDraws(inspection.report, toggle ? toggled(selection.draws, draws) : draws)),
      selectNodes: (chosen, toggle) => {
        const nodes = toggle ? toggled(selection.nodes, chosen) : chosen;
        setSelection({ nodes, draws: outline.drawsBelow(nodes) });
      },
    };
  const onKeyDown = ({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent): void => {
    if (ctrlKey || metaKey || altKey || (target as Element).matches('input[type=search], select')) return;
    if (key === 'f') frameSelection();
    else if (key === 'Escape' && openTexture !== undefined) setOpenTexture(undefined);
    else if (key === 'Escape') setSelection(NOTHING);
  };

  const menu: Omit<MenuContext, 'node'> = { model: subject, selectedNodes: selection.nodes };
  const texture = inspection?.report.textures[openTexture ?? -1];
  const scenePicker = inspection && inspection.scenes.length > 1 && (
    <Select
      label="Scene"
      value={inspection.scene}
      choices={[...inspection.scenes.entries()]}
      onChange={(scene) => post<FromEditor>({ type: 'showScene', scene })}
    />
  );
  if (!inspection && fault)
    return (
      <div class="overlay">
        <Notice kind="error">{fault}</Notice>
      </div>
    );
  return (
    <main
      class="editor"
      style={{ '--summary-width': `${sizes.summary}px`, '--dock-height': `${sizes.dock}px` }}
      data-vscode-context={JSON.stringify(menu)}
      onKeyDown={onKeyDown}
    >
      <Viewport session={session} model={model} frameCount={frameCount} scenePicker={scenePicker}>
        {fault ? (
          <Notice kind="error">{fault}</Notice>
        ) : (
          !model && <Loading label={inspection ? 'Loading the 3D view…' : 'Reading the model…'} share={progress} />
        )}
        {model && !fault && !model.parts.size && <Notice kind="info">This scene has no meshes.</Notice>}
      </Viewport>
      {texture && model?.images[openTexture!] && (
        <TextureView
          key={openTexture}
          model={model}
          image={openTexture!}
          texture={texture}
          onClose={() => setOpenTexture(undefined)}
        />
      )}
      {inspection && session && (
        <>
          <Splitter
            label="Width of the figures"
            axis="x"
            size={sizes.summary}
            onResize={(summary) => setSizes({ ...sizes, summary })}
          />
          <Summary inspection={inspection} session={session} undecodable={model?.undecodable ?? []} />
          <Splitter
            label="Height of the contents"
            axis="y"
            size={sizes.dock}
            onResize={(dock) => setSizes({ ...sizes, dock })}
          />
          <Dock session={session} model={model} onOpenTexture={setOpenTexture} />
        </>
      )}
      <Tooltip />
    </main>
  );
}
