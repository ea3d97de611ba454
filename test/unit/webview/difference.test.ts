import assert from 'node:assert/strict';
import { difference, formatShare } from '../../../webview/compare/difference';

describe('the difference of two pictures', () => {
  it('is the share of covered pixels that changed by more than the threshold', () => {
    const [empty, grey] = [
      [0, 0, 0, 0],
      [100, 100, 100, 255],
    ];
    const before = [empty, grey, grey, grey, empty];
    const after = [empty, grey, [116, 100, 100, 255], [100, 100, 117, 255], grey];
    const { share, heat } = difference(Uint8Array.from(before.flat()), Uint8Array.from(after.flat()));
    assert.equal(share, 2 / 4);
    assert.deepEqual(
      [...heat],
      [empty, [110, 110, 110, 255], [110, 110, 110, 255], [255, 218, 0, 255], [255, 0, 0, 255]].flat(),
    );
  });

  it('reads 0% only where nothing changed', () => {
    assert.deepEqual([0, 0.00001, 0.1234].map(formatShare), ['0%', '<0.01%', '12.34%']);
  });
});
