import { labelOf } from '../../gltf/model';

/** What the page calls scenes, clips or variants. It knows them by these alone, so a repeated name gets a number. */
export function uniqueLabels(items: { name?: string }[], kind: string): string[] {
  const counts = new Map<string, number>();
  return items.map((item, index) => {
    const label = labelOf(item, kind, index);
    const count = (counts.get(label) ?? 0) + 1;
    counts.set(label, count);
    return count > 1 ? `${label} (${count})` : label;
  });
}
