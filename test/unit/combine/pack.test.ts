import assert from 'node:assert/strict';
import { largestPage, pack } from '../../../src/atlas/layout/pack';

describe('packing', () => {
  it('finds a page for a tile that fills the largest one, whatever its proportions', () => {
    for (const aspect of [undefined, 1, 0.3, 1.7, 3, 4])
      for (const powerOfTwo of [false, true])
        for (let longestSide = 5; longestSide < 40; longestSide++) {
          const shape = { longestSide, aspect, powerOfTwo };
          const tile = largestPage(shape);
          const place = (page) => (page.width >= tile.width && page.height >= tile.height ? ['corner'] : undefined);
          const packing = pack({ sizes: [tile], area: tile.width * tile.height, place }, shape);
          assert.deepEqual(packing, { ...tile, places: ['corner'] }, JSON.stringify(shape));
        }
  });
});
