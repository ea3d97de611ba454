import { parentPort } from 'node:worker_threads';
import { messageOf } from '../util/errors';
import { type Answer, type Order, runHere } from './threads';

parentPort!.on('message', async (order: Order) => {
  const answer: Answer = await runHere(order).then(
    (result) => ({ result }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
  parentPort!.postMessage(answer);
});
