import assert from 'node:assert/strict';
import { Outline } from '../../../webview/editor/outline';

describe('the scene outline', () => {
  const rows = [
    [7, 'Car', 0],
    [3, 'Axle', 1],
    [1, 'Wheel', 2],
    [4, 'Door', 1],
    [0, 'Road', 0],
  ] as const;
  const outline = new Outline(
    rows.map(([node, name, depth]) => ({ node, name, depth, kind: 'group' })),
    [7, 1, 1, 4, 0].map((node) => ({ node })),
  );

  it('lists the draws below nodes, each once', () => {
    assert.deepEqual(outline.drawsBelow([3]), [1, 2]);
    assert.deepEqual(outline.drawsBelow([1, 7]), [0, 1, 2, 3]);
    assert.deepEqual(outline.drawsBelow([0, 99]), [4]);
  });

  it('hides what is collapsed, but finds it by name, with its ancestors', () => {
    assert.deepEqual(outline.visibleRows('', new Set([3])), [0, 1, 3, 4]);
    assert.deepEqual(outline.visibleRows('WHE', new Set([3])), [0, 1, 2]);
  });
});
