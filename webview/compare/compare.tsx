import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Vector3 } from 'three';
import type { Figures, ToCompare } from '../../src/extension/protocol';
import { formatBytes, formatCount } from '../format';
import { useHost, useRemembered } from '../host';
import { ChangeTable, type ChangeRow } from '../ui/change-table';
import { IconButton, Loading, Notice, Tabs, VariantSelect } from '../ui/controls';
import { Morphs } from '../ui/morphs';
import { Timeline } from '../ui/timeline';
import { paint } from '../viewer/paint';
import { samplePoints } from '../viewer/parts';
import { useModel } from '../viewer/use-model';
import { usePose } from '../viewer/use-pose';
import { placeCamera, useStage } from '../viewer/use-stage';
import { CheckAll } from './check-all';
import { CHANGE_THRESHOLD, formatShare, HOTTEST } from './difference';
import { PairView, type Layout, type Reading } from './pair-view';
import type { Shot } from './shots';

const LAYOUTS = [
  ['sides', 'Side by side'],
  ['wipe', 'Wipe'],
  ['heat', 'Heat map'],
] as const;

const ROWS: [label: string, key: Exclude<keyof Figures, 'name'>, format: (value: number) => string][] = [
  ['Draw calls', 'draws', formatCount],
  ['Materials', 'materials', formatCount],
  ['Triangles', 'triangles', formatCount],
  ['Geometry memory', 'geometryBytes', formatBytes],
  ['Texture memory', 'textureBytes', formatBytes],
  ['File size', 'fileBytes', formatBytes],
];

const NO_READING = {
  moving: 'Not measured while the picture moves',
  empty: 'Nothing to measure: neither model is in view',
};

/** Effects run just after the next frame. A hidden page, which has no size to draw at, gets no frames and waits here. */
async function afterEffects(): Promise<void> {
  for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
}

function Headline({ reading }: { reading: Reading | undefined }): JSX.Element {
  return (
    <p class="headline" role="status">
      <strong>{typeof reading === 'number' ? formatShare(reading) : '–'}</strong>{' '}
      {typeof reading === 'number' ? 'of pixels changed' : reading ? NO_READING[reading] : 'Not measured'}
    </p>
  );
}

export function Compare(): JSX.Element {
  const sides = [useModel(), useModel()];
  const [before, after] = sides.map(({ model }) => model);
  const models = useMemo(() => (before && after ? [before, after] : []), [before, after]);
  const [figures, setFigures] = useState<(Figures | undefined)[]>([]);
  const [layout, setLayout] = useRemembered<Layout>('layout', 'sides');
  const [wipe, setWipe] = useRemembered('wipe', 0.5);
  const [variant, setVariant] = useState<string>();
  const [showsMorphs, setShowsMorphs] = useState(false);
  const [reading, setReading] = useState<Reading>();
  const [canvas, heatMap] = [useRef<HTMLCanvasElement>(null), useRef<HTMLCanvasElement>(null)];
  const { stage, fault: stageFault } = useStage(canvas, true);
  const view = useMemo(() => stage && new PairView(stage, heatMap.current!, setReading), [stage]);
  const poser = usePose(models, () => stage?.invalidate());

  const progress = useHost<ToCompare>((message, payload) => {
    if (message.type !== 'figures') sides[message.side].receive(message, payload);
    if (message.type !== 'figures' && message.type !== 'failed') return;
    const own = message.type === 'figures' ? message.figures : undefined;
    setFigures((known) => Object.assign([...known], { [message.side]: own }));
  });
  const dress = async (name: string | undefined): Promise<void> => {
    for (const model of models) await model.chooseVariant(name).then(() => paint(model, undefined, false));
  };
  const frame = (from?: Vector3): void => stage?.frame(samplePoints(models.flatMap(({ allParts }) => allParts)), from);
  useEffect(() => view?.arrange(layout, wipe), [view, layout, wipe]);
  useLayoutEffect(() => {
    if (!stage || !view) return;
    for (const scene of view.scenes) scene.clear();
    models.forEach((model, side) => view.scenes[side].add(model.root));
    setReading(undefined);
    placeCamera(stage, models);
    stage.invalidate();
  }, [view, models]);
  useEffect(() => void dress(variant).then(() => stage?.invalidate()), [models, variant]);

  const show = ({ from, clip, time = 0, shape, variant: name }: Shot): Promise<Reading> =>
    view!.measureAfter(async () => {
      const weights = new Map(shape === undefined ? [] : [[shape, 1]]);
      poser.setPlayback({ clip, time, playing: false });
      poser.setWeights(weights);
      setVariant(name);
      await afterEffects();
      await dress(name);
      for (const model of models) model.pose({ clip, time, weights });
      frame(from);
    });

  const [left, right] = figures;
  const shownFault = sides[0].fault ?? sides[1].fault ?? stageFault;
  const isShown = models.length > 0 && !shownFault;
  const shownReading = isShown ? reading : undefined;
  return (
    <main class={`compare ${layout}`} aria-busy={!shownFault && (shownReading ?? 'moving') === 'moving'}>
      <div class="toolbar">
        <Tabs label="Layout" value={layout} choices={LAYOUTS} onChange={setLayout} />
        <span class="spacer" />
        <VariantSelect
          variants={[...new Set(models.flatMap(({ variants }) => variants))]}
          value={variant}
          onChange={setVariant}
        />
        {poser.shownWeights.size > 0 && (
          <IconButton
            icon="smiley"
            label="Blend shapes"
            pressed={showsMorphs}
            onClick={() => setShowsMorphs(!showsMorphs)}
          />
        )}
        <IconButton icon="screen-full" label="Frame the models" onClick={() => frame()} />
      </div>
      <div class="canvas-holder" style={{ '--border': `${100 * (layout === 'wipe' ? wipe : 0.5)}%` }}>
        <canvas ref={canvas} class="models" tabIndex={0} role="img" aria-label="Both models, through one camera" />
        <canvas ref={heatMap} class="heat-map" aria-hidden="true" />
        {left && right && (
          <div class="captions">
            <span>{left.name}</span>
            <span>{right.name}</span>
          </div>
        )}
        {isShown && <div class="border" />}
        {layout === 'heat' && (
          <p class="legend" aria-label="Legend">
            <span class="swatch" /> Same <span class="swatch ramp" /> Differs by {CHANGE_THRESHOLD + 1} to {HOTTEST} or
            more, of 255
          </p>
        )}
        {showsMorphs && poser.shownWeights.size > 0 && <Morphs poser={poser} />}
        {layout === 'wipe' && (
          <input
            type="range"
            class="wiper"
            aria-label="Wipe position"
            min={0}
            max={1}
            step={0.002}
            value={wipe}
            onInput={(event) => setWipe(event.currentTarget.valueAsNumber)}
          />
        )}
        <div class="overlay">
          {shownFault ? (
            <Notice kind="error">{shownFault}</Notice>
          ) : (
            !isShown && <Loading label="Loading both models…" share={progress} />
          )}
        </div>
      </div>
      {poser.clips.size > 0 && <Timeline clips={poser.clips} playback={poser.playback} onChange={poser.setPlayback} />}
      <footer>
        <section aria-label="Changed pixels">
          <Headline reading={shownReading} />
          <p class="muted method">
            From this camera and in this pose, of the pixels that either model covers. A pixel counts where a channel
            differs by more than {CHANGE_THRESHOLD} of 255.
          </p>
        </section>
        {isShown && left && right && <CheckAll models={models} files={[left.name, right.name]} show={show} />}
        {left && right && (
          <ChangeTable
            heads={['Before', 'After']}
            rows={ROWS.map(([label, key, format]): ChangeRow => [label, left[key], right[key], format])}
          />
        )}
      </footer>
    </main>
  );
}
