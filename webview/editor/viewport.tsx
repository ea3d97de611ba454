import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Raycaster, Vector2, type AnimationClip } from 'three';
import type { FromEditor } from '../../src/extension/protocol';
import { post, useRemembered } from '../host';
import { IconButton, Notice, Select } from '../ui/controls';
import { Timeline } from '../ui/timeline';
import { hideTip, showTip } from '../ui/tooltip';
import { modifiersOf } from '../ui/virtual-list';
import { asDraft } from '../viewer/draft';
import { makeGrid, makeSkeleton } from '../viewer/guides';
import { Highlight } from '../viewer/highlight';
import { paint } from '../viewer/paint';
import { samplePoints } from '../viewer/parts';
import { pick, type Hit } from '../viewer/pick';
import type { ShownModel } from '../viewer/shown-model';
import { placeCamera, useStage } from '../viewer/use-stage';
import { COLOURINGS, paletteOf, STATUS_LOOKS, type Colouring } from './colouring';
import { Morphs } from './morphs';
import { nodeMenu, type Session } from './selection';
import { tipOf } from './tips';

/** A press that travels further than this is a drag, not a click. */
const CLICK_SLACK = 4;

interface ViewportProps {
  session: Session | undefined;
  model: ShownModel | undefined;
  /** Goes up each time that the selection is to be framed. */
  frameCount: number;
  scenePicker: ComponentChildren;
  children: ComponentChildren;
}

export function Viewport({ session, model, frameCount, scenePicker, children }: ViewportProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { stage, fault } = useStage(canvas, session !== undefined);
  const scene = useMemo(() => stage?.newScene(), [stage]);
  const highlight = useMemo(() => new Highlight(), []);
  const [colouring, setColouring] = useRemembered<Colouring>('colouring', 'shaded');
  const [shows, setShows] = useRemembered('shows', { grid: true, wireframe: false, skeleton: false, morphs: false });
  const [variant, setVariant] = useRemembered<string | undefined>('variant', undefined);
  const [drawn, setDrawn] = useState<ShownModel>();
  const [picked, setPicked] = useState<{ model?: ShownModel; name?: string }>();
  const playing = useRef(false);
  const press = useRef({ x: 0, y: 0 });
  const report = session?.report;
  const selected = session?.selection.draws;

  useEffect(() => {
    if (!stage || !scene || !model) return;
    const [grid, skeleton] = [makeGrid(model.bounds), makeSkeleton(model)];
    grid.visible = shows.grid;
    skeleton.visible = shows.skeleton;
    scene.add(model.root, grid, skeleton);
    const render = (): void => stage.renderer.render(scene, stage.camera);
    stage.onDraw = (draft) => {
      if (skeleton.visible) skeleton.updateMatrixWorld(true);
      if (draft) asDraft(model, render);
      else render();
      setDrawn(model);
    };
    stage.invalidate();
    return () => {
      scene.clear();
      grid.dispose();
      skeleton.dispose();
    };
  }, [scene, model, shows.grid, shows.skeleton]);
  useEffect(() => stage && model && placeCamera(stage, model.allParts), [stage, model]);
  useEffect(() => {
    if (!model || !report) return;
    void model.chooseVariant(variant).then(() => {
      paint(model, paletteOf(report, colouring), shows.wireframe);
      stage?.invalidate();
    });
  }, [model, colouring !== 'shaded' && report, colouring, shows.wireframe, variant]);
  useEffect(() => {
    if (model && selected) highlight.show(model.partsOf(selected));
    stage?.invalidate();
  }, [model, selected]);
  useEffect(() => void (drawn && stage?.finished().then(() => post<FromEditor>({ type: 'drawn' }))), [drawn]);
  const framed = useRef(frameCount);
  useEffect(() => {
    if (!stage || !model || framed.current === frameCount) return;
    framed.current = frameCount;
    stage.frame(samplePoints(selected?.length ? model.partsOf(selected) : model.allParts));
  }, [stage, model, frameCount]);

  const hitAt = ({ offsetX, offsetY }: MouseEvent): Hit | undefined => {
    if (!stage || !model) return undefined;
    const caster = new Raycaster();
    caster.setFromCamera(
      new Vector2((offsetX / stage.canvas.clientWidth) * 2 - 1, 1 - (offsetY / stage.canvas.clientHeight) * 2),
      stage.camera,
    );
    return pick(model.parts.values(), caster.ray);
  };
  const hover = (event: PointerEvent): void => {
    // While a clip plays, each hover would skin the model again on the CPU.
    const draw = event.buttons || playing.current ? undefined : hitAt(event)?.draw;
    const row = report?.draws[draw ?? -1];
    showTip(event, row && tipOf(report, row));
  };
  const click = (event: PointerEvent): void => {
    if (!session || Math.hypot(event.clientX - press.current.x, event.clientY - press.current.y) > CLICK_SLACK) return;
    const hit = hitAt(event);
    const draw = hit?.draw;
    setPicked(hit && { model, name: model!.partNameAt(hit) });
    if (event.button === 0) session.selectDraws(draw === undefined ? [] : [draw], modifiersOf(event).toggle);
    if (event.button !== 2 || draw === undefined) return;
    if (!session.selection.draws.includes(draw)) session.selectDraws([draw]);
    // The right button also pans, so the menu opens on release, once the new selection is in the page.
    const holder = canvas.current!.parentElement!;
    holder.dataset.vscodeContext = nodeMenu(session, session.report.draws[draw].node);
    setTimeout(() => {
      holder.dispatchEvent(
        new MouseEvent('contextmenu', { bubbles: true, clientX: event.clientX, clientY: event.clientY }),
      );
      delete holder.dataset.vscodeContext;
    });
  };
  const pose = (clip: AnimationClip | undefined, time: number, isPlaying: boolean): void => {
    playing.current = isPlaying;
    model?.pose(clip, time);
    stage?.invalidate();
  };
  const toggle = (name: keyof typeof shows, icon: string, label: string): JSX.Element => (
    <IconButton
      icon={icon}
      label={label}
      pressed={shows[name]}
      onClick={() => setShows({ ...shows, [name]: !shows[name] })}
    />
  );
  const hasMorphs = useMemo(() => !!model?.morphs.size, [model]);

  return (
    <section class="viewport" aria-label="3D view" aria-busy={!fault && (!model || drawn !== model)}>
      <div class="toolbar" role="toolbar" aria-label="View">
        <Select label="Colouring" value={colouring} choices={COLOURINGS} onChange={setColouring} />
        {scenePicker}
        {!!model?.variants.length && (
          <Select
            label="Variant"
            value={variant}
            choices={[[undefined, 'Default variant'], ...model.variants.map((name) => [name, name] as const)]}
            onChange={setVariant}
          />
        )}
        <span class="spacer" />
        {hasMorphs && toggle('morphs', 'smiley', 'Blend shapes')}
        {!!report?.stats.bones && toggle('skeleton', 'person', 'Skeleton')}
        {toggle('wireframe', 'symbol-method', 'Wireframe')}
        {toggle('grid', 'table', 'Grid')}
        <IconButton icon="screen-full" label="Frame the selection (F)" onClick={() => session?.frameSelection()} />
      </div>
      <div class="canvas-holder">
        <canvas
          ref={canvas}
          tabIndex={0}
          role="img"
          aria-label="The model. Arrow keys pan, and with Shift they orbit; F frames the selection."
          onPointerDown={({ x, y }) => (press.current = { x, y })}
          onPointerUp={click}
          onPointerMove={hover}
          onPointerLeave={hideTip}
          onContextMenu={(event) => event.stopPropagation()}
          onDblClick={() => session?.frameSelection()}
        />
        {colouring === 'batching' && (
          <ul class="legend">
            {Object.values(STATUS_LOOKS).map(({ colour, legend }) => (
              <li>
                <span class="swatch" style={{ background: colour }} />
                {legend}
              </li>
            ))}
          </ul>
        )}
        {colouring === 'cell' && report && !report.cells.length && (
          <p class="legend">No cells. Set onedraw.cells, or open a level large enough to be offered them.</p>
        )}
        {picked?.name !== undefined && picked.model === model && !!selected?.length && (
          <p class="legend picked" role="status">
            Source part: <strong>{picked.name}</strong>
          </p>
        )}
        {model && hasMorphs && shows.morphs && <Morphs model={model} onChange={() => stage?.invalidate()} />}
        <div class="overlay">{fault ? <Notice kind="warning">{fault}</Notice> : children}</div>
      </div>
      {!!model?.clips.length && <Timeline clips={model.clips} onPose={pose} />}
    </section>
  );
}
