import assert from 'node:assert/strict';
import fc from 'fast-check';
import { NodeSelectors } from '../../../src/combine/selectors';

const modelOf = (nodes) => ({ nodes, meshes: [], accessors: [], scenes: [] });
const NAMES = [undefined, 'a', 'b*', '!c', 'a @ 1 1 1', 'd/[e]', 'f\\g', '@ 0 0 0 #1'];
const anyNodes = fc.array(
  fc.record({
    name: fc.constantFrom(...NAMES),
    translation: fc.array(fc.constantFrom(0, 1, -0.00001, 0.125, -37.5), { minLength: 3, maxLength: 3 }),
  }),
  { minLength: 1, maxLength: 30 },
);

describe("a node's selector", () => {
  it('names that node and no other', () => {
    const holds = (nodes) => {
      const selectors = new NodeSelectors(modelOf(nodes));
      for (const node of nodes.keys()) assert.deepEqual(selectors.find(selectors.selectorOf(node)), [node]);
    };
    fc.assert(fc.property(anyNodes, holds), { seed: 1, numRuns: 300 });
  });

  it('outlives another order and the noise of an export, and not a move', () => {
    const at = (...places) => new NodeSelectors(modelOf(places.map((x) => ({ name: 'post', translation: [x, 0, 0] }))));
    const selector = at(0, 1.2345, 9).selectorOf(1);
    assert.equal(selector, 'post @ 1.234 0.000 0.000');
    assert.deepEqual(at(9, 5, 0, 1.234501).find(selector), [3]);
    assert.deepEqual(at(0, 1.24, 9).find(selector), []);
  });
});
