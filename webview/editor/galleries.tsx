import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { TextureRow } from '../../src/report/report-types';
import { formatBytes, formatCount, plural } from '../format';
import { Icon } from '../ui/controls';
import { tipHandlers, type Tip } from '../ui/tooltip';
import type { ShownModel } from '../viewer/shown-model';
import { matches } from './outline';
import type { Session } from './session';
import { tipOf } from './tips';

const PAGE = 300;

interface GalleryProps {
  session: Session;
  model: ShownModel | undefined;
  query: string;
}

interface Card {
  name: string;
  preview: ComponentChildren;
  facts: string[];
  tip: Tip;
  onClick: () => void;
}

function Gallery<T extends { name: string }>({
  label,
  items,
  query,
  card,
}: {
  label: string;
  items: T[];
  query: string;
  card: (item: T, index: number) => Card;
}): JSX.Element {
  const [limit, setLimit] = useState(PAGE);
  const listed = [...items.keys()].filter((index) => matches(items[index].name, query));
  return (
    <div class="gallery" role="group" aria-label={label}>
      {listed.slice(0, limit).map((index) => {
        const { name, preview, facts, tip, onClick } = card(items[index], index);
        return (
          <button type="button" class="card" key={index} onClick={onClick} {...tipHandlers(() => tip)}>
            <span class="preview checker">{preview}</span>
            <span class="facts">
              <span>{name}</span>
              {facts.map((fact) => (
                <span class="muted">{fact}</span>
              ))}
            </span>
          </button>
        );
      })}
      {listed.length > limit && (
        <button type="button" class="link" onClick={() => setLimit(limit + PAGE)}>
          Show more of {formatCount(listed.length)}
        </button>
      )}
      {!listed.length && <p class="empty">No {label.toLowerCase()} to list.</p>}
    </div>
  );
}

function thumbnail(model: ShownModel | undefined, image: number | undefined): JSX.Element | undefined {
  const url = model?.images[image ?? -1]?.url;
  return url === undefined ? undefined : <img src={url} alt="" loading="lazy" decoding="async" />;
}

export function describeImage({ width, height, mimeType }: TextureRow): string {
  return mimeType ? `${width} × ${height} ${mimeType.replace('image/', '').toUpperCase()}` : 'Missing';
}

export function Materials({ session: { report, selectMaterial }, model, query }: GalleryProps): JSX.Element {
  return (
    <Gallery
      label="Materials"
      items={report.materials}
      query={query}
      card={(material, index) => {
        const {
          name,
          baseColor: [r, g, b, a],
          textures,
          alphaMode,
          draws,
        } = material;
        const image = textures.find(({ slot }) => /base.?colou?r|diffuse/i.test(slot))?.texture;
        const images = [...new Set(textures.map(({ texture }) => texture))];
        const memory = images.reduce((sum, texture) => sum + report.textures[texture].memoryBytes, 0);
        return {
          name,
          preview: (
            <>
              {thumbnail(model, image)}
              <span
                class={image === undefined ? 'fill' : 'fill tint'}
                style={{ background: `color(srgb-linear ${r} ${g} ${b} / ${alphaMode === 'BLEND' ? a : 1})` }}
              />
            </>
          ),
          facts: [
            `${plural(draws, 'draw')} · ${alphaMode.toLowerCase()}`,
            images.length ? `${plural(images.length, 'texture')} · ${formatBytes(memory)}` : 'No textures',
          ],
          tip: tipOf(report, material),
          onClick: () => selectMaterial(index),
        };
      }}
    />
  );
}

export function Textures({ session: { report, openTexture }, model, query }: GalleryProps): JSX.Element {
  return (
    <Gallery
      label="Textures"
      items={report.textures}
      query={query}
      card={(texture, index) => {
        const tiles = model?.images[index]?.tiles.length;
        const users = texture.materials.slice(0, 8).map((material) => report.materials[material].name);
        return {
          name: texture.name,
          preview: texture.mimeType ? thumbnail(model, index) : <Icon name="warning" />,
          facts: [
            describeImage(texture),
            `${formatBytes(texture.memoryBytes)}${tiles ? ` · ${plural(tiles, 'tile')}` : ' on the GPU'}`,
          ],
          tip: {
            title: texture.name,
            lines: [
              `${formatBytes(texture.fileBytes)} in the file, ${formatBytes(texture.memoryBytes)} on the GPU with mipmaps.`,
              users.length
                ? `Used by ${plural(texture.materials.length, 'material')}: ${users.join(', ')}${users.length < texture.materials.length ? ', …' : '.'}`
                : 'No material uses it.',
            ],
          },
          onClick: () => texture.mimeType && openTexture(index),
        };
      }}
    />
  );
}
