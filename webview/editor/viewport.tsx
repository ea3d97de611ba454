import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Raycaster, Vector2 } from 'three';
import type { FromEditor } from '../../src/extension/protocol';
import { post, useRemembered } from '../host';
import { IconButton, Notice, Select, VariantSelect } from '../ui/controls';
import { Morphs } from '../ui/morphs';
import { Timeline } from '../ui/timeline';
import { hideTip, showTip } from '../ui/tooltip';
import { modifiersOf } from '../ui/virtual-list';
import { asDraft } from '../viewer/draft';
import { makeGrid, makeSkeleton } from '../viewer/guides';
import { Highlight } from '../viewer/highlight';
import { markedObjects, Markers, pickBone, pointsAround } from '../viewer/markers';
import { paint } from '../viewer/paint';
import { samplePoints } from '../viewer/parts';
import { pick, type Hit } from '../viewer/pick';
import type { ShownModel } from '../viewer/shown-model';
import { usePose } from '../viewer/use-pose';
import { placeCamera, useStage } from '../viewer/use-stage';
import { COLOURINGS, paletteOf, STATUS_LOOKS, type Colouring } from './colouring';
import { nodeMenu, type Session } from './session';
import { tipOf } from './tips';

/** A press that travels further than this is a drag, not a click. */
const CLICK_SLACK = 4;

/** A preview has one plain material, whose shader is quick to compile. */
const CLAY = '#a0a4ab';

/** A pointer's place in the view, from -1 to 1. */
function pointOf({ offsetX, offsetY, currentTarget }: MouseEvent): Vector2 {
  const { clientWidth, clientHeight } = currentTarget as Element;
  return new Vector2((offsetX / clientWidth) * 2 - 1, 1 - (offsetY / clientHeight) * 2);
}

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
  const markers = useMemo(() => new Markers(), []);
  const models = useMemo(() => (model ? [model] : []), [model]);
  const poser = usePose(models, () => stage?.invalidate());
  const press = useRef({ x: 0, y: 0 });
  const report = session?.report;
  const selected = session?.selection.draws;

  useEffect(() => {
    if (!stage || !scene || !model) return;
    const [grid, skeleton] = [makeGrid(model.bounds), makeSkeleton(model)];
    grid.visible = shows.grid;
    skeleton.visible = shows.skeleton;
    scene.add(model.root, grid, skeleton, markers);
    const render = (): void => stage.renderer.render(scene, stage.camera);
    stage.onDraw = (draft) => {
      if (skeleton.visible) skeleton.updateMatrixWorld(true);
      markers.update();
      if (draft) asDraft(model, render);
      else render();
      setDrawn(model);
    };
    stage.invalidate();
    return () => {
      scene.clear();
      stage.onDraw = render;
      stage.invalidate();
      grid.dispose();
      skeleton.dispose();
    };
  }, [scene, model, shows.grid, shows.skeleton]);
  useEffect(() => stage && model && placeCamera(stage, models), [stage, model]);
  useEffect(() => post<FromEditor>({ type: 'showVariant', variant }), [variant]);
  useEffect(() => {
    if (!model || !report) return;
    void model.chooseVariant(variant).then(() => {
      paint(model, paletteOf(report, colouring) ?? (model.isPreview ? () => CLAY : undefined), shows.wireframe);
      stage?.invalidate();
    });
  }, [model, colouring !== 'shaded' && report, colouring, shows.wireframe, variant]);
  useEffect(() => {
    if (model && selected) highlight.show(model.partsOf(selected));
    markers.objects = model && session ? markedObjects(model, session.selection.nodes) : [];
    stage?.invalidate();
  }, [model, selected]);
  useEffect(() => {
    if (drawn && !drawn.isPreview) void stage?.finished().then(() => post<FromEditor>({ type: 'drawn' }));
  }, [drawn]);
  const framed = useRef(frameCount);
  useEffect(() => {
    if (!stage || !model || framed.current === frameCount) return;
    framed.current = frameCount;
    const points = [...samplePoints(model.partsOf(selected ?? [])), ...pointsAround(model, markers.objects)];
    stage.frame(points.length ? points : samplePoints(model.allParts));
  }, [stage, model, frameCount]);

  const hitAt = (event: MouseEvent): Hit | undefined => {
    if (!stage || !model) return undefined;
    const caster = new Raycaster();
    caster.setFromCamera(pointOf(event), stage.camera);
    return pick(model.parts.values(), caster.ray);
  };
  const hover = (event: PointerEvent): void => {
    // While a clip plays, each hover would skin the model again on the CPU.
    const draw = event.buttons || poser.playback.playing ? undefined : hitAt(event)?.draw;
    const row = report?.draws[draw ?? -1];
    showTip(event, row && tipOf(report, row));
  };
  const click = (event: PointerEvent): void => {
    if (!session || Math.hypot(event.clientX - press.current.x, event.clientY - press.current.y) > CLICK_SLACK) return;
    const size = new Vector2(canvas.current!.clientWidth, canvas.current!.clientHeight);
    const bone = shows.skeleton && stage && model ? pickBone(model, stage.camera, pointOf(event), size) : undefined;
    if (bone !== undefined && event.button === 0) return session.selectNodes([bone], modifiersOf(event).toggle);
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
  const toggle = (name: keyof typeof shows, icon: string, label: string): JSX.Element => (
    <IconButton
      icon={icon}
      label={label}
      pressed={shows[name]}
      onClick={() => setShows({ ...shows, [name]: !shows[name] })}
    />
  );
  const hasMorphs = poser.shownWeights.size > 0;

  return (
    <section
      class={drawn ? 'viewport has-picture' : 'viewport'}
      aria-label="3D view"
      aria-busy={!fault && (!model || model.isPreview || drawn !== model)}
    >
      <div class="toolbar" role="toolbar" aria-label="View">
        <Select label="Colouring" value={colouring} choices={COLOURINGS} onChange={setColouring} />
        {scenePicker}
        <VariantSelect variants={model?.variants ?? []} value={variant} onChange={setVariant} />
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
          aria-label="The model. Arrow keys pan, and with Shift they orbit; + and - zoom; F frames the selection."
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
        {hasMorphs && shows.morphs && <Morphs poser={poser} />}
        <div class="overlay">{fault && session ? <Notice kind="warning">{fault}</Notice> : children}</div>
      </div>
      {poser.clips.size > 0 && <Timeline clips={poser.clips} playback={poser.playback} onChange={poser.setPlayback} />}
    </section>
  );
}
