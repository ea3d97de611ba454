/** A pixel has changed where a channel differs by more than this, of 255: more than texture filtering and rounding explain. */
export const CHANGE_THRESHOLD = 16;

/** The difference from which the map is fully red. */
export const HOTTEST = 128;

/**
 * Compares two RGBA pictures. Returns the share of changed pixels among those that either model covers,
 * if any does, and a map with the changes in yellow to red over the model in grey.
 */
export function difference(
  before: Uint8Array,
  after: Uint8Array,
): { share: number | undefined; heat: Uint8ClampedArray<ArrayBuffer> } {
  const heat = new Uint8ClampedArray(before.length);
  let covered = 0;
  let changed = 0;
  for (let at = 0; at < before.length; at += 4) {
    if (!before[at + 3] && !after[at + 3]) continue;
    covered++;
    let gap = 0;
    for (let c = at; c < at + 4; c++) gap = Math.max(gap, Math.abs(before[c] - after[c]));
    if (gap > CHANGE_THRESHOLD) {
      changed++;
      heat[at] = heat[at + 3] = 255;
      heat[at + 1] = 220 * (1 - (gap - CHANGE_THRESHOLD) / (HOTTEST - CHANGE_THRESHOLD));
    } else {
      heat[at] = heat[at + 1] = heat[at + 2] = 60 + (before[at] + before[at + 1] + before[at + 2]) / 6;
      heat[at + 3] = before[at + 3];
    }
  }
  return { share: covered ? changed / covered : undefined, heat };
}

export function formatShare(share: number): string {
  if (share > 0 && share < 0.0001) return '<0.01%';
  return `${Number((share * 100).toFixed(2))}%`;
}
