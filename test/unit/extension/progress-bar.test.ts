import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { ProgressBar } from '../../../src/extension/combine/progress-bar';

describe('a progress bar', () => {
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout'] }));
  afterEach(() => mock.timers.reset());

  it('shows the first report at once, then the latest of each pause, and nothing once it is closed', () => {
    const shown = [];
    const bar = new ProgressBar({ report: (update) => shown.push(update) });
    for (const done of [1, 2, 3]) bar.report(`${done} of 4`, done / 4);
    mock.timers.tick(500);
    bar.report('4 of 4', 1);
    bar.dispose();
    mock.timers.tick(5000);
    assert.deepEqual(shown, [
      { increment: 0 },
      { message: '1 of 4', increment: 25 },
      { message: '3 of 4', increment: 50 },
    ]);
  });
});
