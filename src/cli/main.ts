import { isMainThread, parentPort } from 'node:worker_threads';
import { connect } from '../util/rpc';

// Threads start from the same bundle, and so from the same bytecode.
if (isMainThread) void import('./program').then(({ runProgram }) => runProgram());
else void import('./threads').then(({ threadApi }) => connect(parentPort!, threadApi));
