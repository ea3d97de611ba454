import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { FromEditor, Inspection, MenuContext, ToEditor } from '../../src/extension/protocol';
import { parsePayload, post, subject, useHost, useRemembered } from '../host';
import { Loading, Notice, Select } from '../ui/controls';
import { isShortcut } from '../ui/keys';
import { Splitter } from '../ui/splitter';
import { Tooltip } from '../ui/tooltip';
import { useModel } from '../viewer/use-model';
import { Dock } from './dock';
import { NOTHING } from './selection';
import { openSession } from './session';
import { Summary } from './summary';
import { TextureView } from './texture-view';
import { Viewport } from './viewport';

/** With less texture memory than this, a preview would only flash by, and delay the real picture. */
const PREVIEW_TEXTURE_BYTES = 16 << 20;

export function Editor(): JSX.Element {
  const [inspection, setInspection] = useState<Inspection>();
  const { model, fault, receive } = useModel();
  const wantsPreview = useRef(true);
  const [named, setNamed] = useRemembered('selected', NOTHING);
  const [scene, setScene] = useRemembered<string | undefined>('scene', undefined);
  const [sizes, setSizes] = useRemembered('sizes', { summary: 280, dock: 230 });
  const [openTexture, setOpenTexture] = useState<number>();
  const [revealed, setRevealed] = useState<number[]>();
  const [frameCount, setFrameCount] = useState(0);
  const frameSelection = (): void => setFrameCount((count) => count + 1);

  const progress = useHost<ToEditor>((message, payload) => {
    if (message.type === 'inspection') {
      const received = parsePayload<Inspection>(payload);
      wantsPreview.current &&= received.report.stats.textureBytes > PREVIEW_TEXTURE_BYTES;
      return setInspection(received);
    }
    if (message.type === 'scene' || message.type === 'images') {
      receive(message, payload, wantsPreview.current);
      wantsPreview.current = false;
      return;
    }
    setOpenTexture(undefined);
    if (message.type === 'reveal') return setRevealed(parsePayload<number[]>(payload));
    receive({ type: 'failed', message: message.message }, payload);
    // The figures were those of a file that is no more.
    if (message.type === 'unreadable') setInspection(undefined);
  });
  useEffect(() => post<FromEditor>({ type: 'showScene', scene }), [scene]);

  const session = useMemo(
    () =>
      inspection && openSession(inspection, named, { select: setNamed, openTexture: setOpenTexture, frameSelection }),
    [inspection, named],
  );
  useEffect(() => {
    if (!revealed) return;
    session?.selectDraws(revealed);
    frameSelection();
  }, [revealed]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isShortcut(event) || (event.target as Element).matches('input:not([type=range]), select')) return;
    if (event.key === 'f') frameSelection();
    else if (event.key === 'Escape' && openTexture !== undefined) setOpenTexture(undefined);
    else if (event.key === 'Escape') setNamed(NOTHING);
  };

  const menu: Omit<MenuContext, 'node'> = { model: subject, selectedNodes: session?.selection.nodes ?? [] };
  const texture = inspection?.report.textures[openTexture ?? -1];
  const scenePicker = inspection && inspection.scenes.length > 1 && (
    <Select
      label="Scene"
      value={inspection.scene}
      choices={inspection.scenes.map((name) => [name, name])}
      onChange={setScene}
    />
  );
  return (
    <main
      class={!inspection && fault ? 'editor unreadable' : 'editor'}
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
        {model?.isPreview && <Loading label="Loading textures…" share={progress} />}
        {model && !fault && !model.parts.size && <Notice kind="info">This scene has no meshes.</Notice>}
      </Viewport>
      {texture?.mimeType && model?.images[openTexture!] && (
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
          <Dock session={session} model={model} />
        </>
      )}
      <Tooltip />
    </main>
  );
}
