import assert from 'node:assert/strict';
import { MessageChannel } from 'node:worker_threads';
import { connect, handOver } from '../../../src/util/rpc';
import { ExtensionError } from '../../../src/util/errors';

describe('calls between threads', () => {
  const bytes = new Uint8Array([1, 2, 3]);
  const api = {
    give: () => handOver({ bytes }, [bytes]),
    refuse: () => Promise.reject(new ExtensionError('No.', 'ACME_x')),
    hang: () => new Promise(() => {}),
  };
  let channel: MessageChannel;
  let connection: ReturnType<typeof connect<typeof api>>;
  beforeEach(() => {
    channel = new MessageChannel();
    connect(channel.port2, api);
    connection = connect(channel.port1, {});
  });
  afterEach(() => channel.port1.close());

  it('move the arrays that are handed over', async () => {
    assert.deepEqual(await connection.remote.give(), { bytes: new Uint8Array([1, 2, 3]) });
    assert.equal(bytes.length, 0);
  });

  it('keep the kind of an error', async () => {
    await assert.rejects(
      connection.remote.refuse(),
      (error) => error instanceof ExtensionError && error.extension === 'ACME_x' && error.message === 'No.',
    );
  });

  it('fail when the connection closes, and afterwards', async () => {
    const waiting = connection.remote.hang();
    connection.close(new Error('closed'));
    await assert.rejects(waiting, /closed/);
    await assert.rejects(connection.remote.give(), /closed/);
  });
});
