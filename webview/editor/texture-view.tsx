import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Box2 } from 'three';
import type { TextureRow } from '../../src/report/report-types';
import type { AtlasTile } from '../../src/extension/protocol';
import { useRemembered } from '../host';
import { IconButton } from '../ui/controls';
import { zoomOf } from '../ui/keys';
import { tipHandlers } from '../ui/tooltip';
import type { ShownModel } from '../viewer/shown-model';
import { leavesSquare, strokeUvs, UV_COLOURS } from '../viewer/uv-outline';
import { describeImage } from './galleries';

const OUTLINE_SIZE = 2048;
const MAX_ZOOM = 16;

interface TextureViewProps {
  model: ShownModel;
  image: number;
  texture: TextureRow;
  onClose: () => void;
}

const spanOf = ({ min, max }: Box2, axis: 'x' | 'y'): string =>
  [min, max].map((end) => Number(end[axis].toFixed(2))).join(' to ');

/** The tiles are one stop for Tab, and arrow keys go from one to the next. */
function stepThroughTiles(event: KeyboardEvent): void {
  const { nextElementSibling: next, previousElementSibling: previous } = event.currentTarget as Element;
  const tile = { ArrowRight: next, ArrowDown: next, ArrowLeft: previous, ArrowUp: previous }[event.key];
  if (!tile?.matches('.tile')) return;
  event.preventDefault();
  (tile as HTMLElement).focus();
}

/** One image, large, with its atlas tiles and the UVs that sample it drawn over it. */
export function TextureView({ model, image, texture, onClose }: TextureViewProps): JSX.Element {
  const { width, height, name } = texture;
  const { url, tiles } = model.images[image];
  const [shows, setShows] = useRemembered('textureShows', { uvs: true, tiles: true });
  const [zoom, setZoom] = useState(1);
  const [reach, setReach] = useState<Box2>();
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => holder.current!.focus(), []);
  const zoomBy = (steps: number): void => setZoom(Math.max(1, Math.min(MAX_ZOOM, zoom * 2 ** steps)));
  const outline = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const canvas = outline.current!;
    const scale = OUTLINE_SIZE / Math.max(width, height);
    Object.assign(canvas, { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
    const context = Object.assign(canvas.getContext('2d')!, {
      lineWidth: 1.5,
      lineJoin: 'round',
    });
    setReach(shows.uvs ? strokeUvs(context, model, image) : undefined);
  }, [model, image, shows.uvs]);

  const place = (tile: AtlasTile): Record<string, string> => ({
    left: `${(100 * tile.x) / width}%`,
    top: `${(100 * tile.y) / height}%`,
    width: `${(100 * tile.width) / width}%`,
    height: `${(100 * tile.height) / height}%`,
  });
  return (
    <section class="texture-view" aria-label={`Texture ${name}`} onKeyDown={(event) => zoomBy(zoomOf(event))}>
      <div class="toolbar" role="toolbar" aria-label="Texture">
        <IconButton icon="arrow-left" label="Back to the 3D view" onClick={onClose} />
        <span class="name">
          {name} <span class="muted">{describeImage(texture)}</span>
        </span>
        <span class="spacer" />
        {tiles.length > 0 && (
          <IconButton
            icon="layout"
            label="Tiles"
            pressed={shows.tiles}
            onClick={() => setShows({ ...shows, tiles: !shows.tiles })}
          />
        )}
        <IconButton
          icon="symbol-method"
          label="UVs"
          pressed={shows.uvs}
          onClick={() => setShows({ ...shows, uvs: !shows.uvs })}
        />
        <IconButton icon="zoom-out" label="Zoom out (-)" onClick={() => zoomBy(-1)} />
        <IconButton icon="zoom-in" label="Zoom in (+)" onClick={() => zoomBy(1)} />
      </div>
      <div class="sheet-holder" ref={holder} tabIndex={0} aria-label="The image. + and - zoom; Tab reaches its tiles.">
        <div
          class="sheet checker"
          style={{
            aspectRatio: `${width} / ${height}`,
            width: `calc(${zoom} * min(100cqw, 100cqh * ${width / height}))`,
          }}
        >
          <img src={url} alt={name} class={Math.max(width, height) < 512 * zoom ? 'pixelated' : undefined} />
          <canvas ref={outline} />
          {shows.tiles &&
            tiles.map((tile, index) => (
              <div
                class="tile"
                role="img"
                aria-label={`Tile of ${tile.source}`}
                style={place(tile)}
                tabIndex={index ? -1 : 0}
                onKeyDown={stepThroughTiles}
                {...tipHandlers(() => ({
                  title: String(tile.source),
                  lines: [
                    tile.image ? `From the image ${tile.image}` : '',
                    `${tile.width} × ${tile.height} texels at ${tile.x}, ${tile.y}`,
                  ].filter(Boolean),
                }))}
              />
            ))}
        </div>
      </div>
      {reach && leavesSquare(reach) && (
        <p class="uv-note">
          <span class="swatch" style={{ background: UV_COLOURS.outside }} />
          UVs outside 0 to 1, drawn where they sample. U spans {spanOf(reach, 'x')}, and V {spanOf(reach, 'y')}.
        </p>
      )}
    </section>
  );
}
