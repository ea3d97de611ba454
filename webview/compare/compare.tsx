import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { AnimationClip } from 'three';
import type { Figures, ToCompare } from '../../src/extension/protocol';
import { formatBytes, formatCount } from '../format';
import { remember, subject, useHost, useRemembered } from '../host';
import { ChangeTable, type ChangeRow } from '../ui/change-table';
import { IconButton, Loading, Notice, Select, Tabs } from '../ui/controls';
import { Timeline } from '../ui/timeline';
import { paint } from '../viewer/paint';
import { samplePoints } from '../viewer/parts';
import { useModel } from '../viewer/use-model';
import { placeCamera, useStage } from '../viewer/use-stage';
import { CHANGE_THRESHOLD, formatShare } from './difference';
import { PairView, type Layout } from './pair-view';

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

// The extension reads this back when it restores the tab.
remember('subject', subject);

export function Compare(): JSX.Element {
  const sides = [useModel(), useModel()];
  const [before, after] = sides.map(({ model }) => model);
  const [figures, setFigures] = useState<(Figures | undefined)[]>([]);
  const [layout, setLayout] = useRemembered<Layout>('layout', 'sides');
  const [wipe, setWipe] = useRemembered('wipe', 0.5);
  const [variant, setVariant] = useState<string>();
  const [share, setShare] = useState<number>();
  const [canvas, heatMap] = [useRef<HTMLCanvasElement>(null), useRef<HTMLCanvasElement>(null)];
  const { stage, fault: stageFault } = useStage(canvas, true);
  const view = useMemo(() => stage && new PairView(stage, heatMap.current!, setShare), [stage]);
  const models = before && after && [before, after];
  const parts = useMemo(() => models?.flatMap(({ allParts }) => allParts), [before, after]);

  const progress = useHost<ToCompare>((message, payload) => {
    if (message.type === 'failed') return sides[message.side].fail(message.message);
    setFigures((known) => Object.assign([...known], { [message.side]: message.figures }));
    sides[message.side].load(payload);
  });
  useEffect(() => view?.arrange(layout, wipe), [view, layout, wipe]);
  useEffect(() => {
    if (!stage || !view || !models || !parts) return;
    models.forEach((model, side) => view.scenes[side].clear().add(model.root));
    placeCamera(stage, parts);
    stage.invalidate();
  }, [view, parts]);
  useEffect(() => {
    for (const model of models ?? []) {
      void model.chooseVariant(variant).then(() => {
        paint(model, undefined, false);
        stage?.invalidate();
      });
    }
  }, [parts, variant]);

  const clips = (before?.clips.length ? before : after)?.clips ?? [];
  const pose = (clip: AnimationClip | undefined, time: number): void => {
    for (const model of models ?? []) {
      const namesakes = model.clips.filter(({ name }) => name === clip?.name);
      model.pose(namesakes[clips.filter(({ name }) => name === clip?.name).indexOf(clip!)], time);
    }
    stage?.invalidate();
  };
  const [left, right] = figures;
  const shownFault = sides[0].fault ?? sides[1].fault ?? stageFault;
  return (
    <main class={`compare ${layout}`} aria-busy={share === undefined && !shownFault}>
      <div class="toolbar">
        <Tabs label="Layout" value={layout} choices={LAYOUTS} onChange={setLayout} />
        <span class="spacer" />
        {!!before?.variants.length && (
          <Select
            label="Variant"
            value={variant}
            choices={[[undefined, 'Default variant'], ...before.variants.map((name) => [name, name] as const)]}
            onChange={setVariant}
          />
        )}
        <IconButton
          icon="screen-full"
          label="Frame the models"
          onClick={() => parts && stage?.frame(samplePoints(parts))}
        />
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
        {models && <div class="border" />}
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
            !models && <Loading label="Loading both models…" share={progress} />
          )}
        </div>
      </div>
      {models && clips.length > 0 && <Timeline clips={clips} onPose={pose} />}
      <footer>
        <section aria-label="Changed pixels">
          <p class="headline" role="status">
            <strong>{share === undefined ? '…' : formatShare(share)}</strong> of pixels changed
          </p>
          <p class="muted">
            From this camera and in this pose, of the pixels that either model covers. A pixel counts where a channel
            differs by more than {CHANGE_THRESHOLD} of 255.
          </p>
        </section>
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
