import { isMainThread } from 'node:worker_threads';

// Threads start from the same bundle, and so from the same bytecode.
if (isMainThread) void import('./program').then(({ runProgram }) => runProgram());
else void import('./each-worker');
