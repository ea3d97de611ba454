import { parentPort } from 'node:worker_threads';
import type { Entry, Storage } from '../../files/storage';
import type { Stage } from '../../util/progress';
import { connect, handOver, type Remote } from '../../util/rpc';

/** What a worker may ask of the extension host. Files are given as URL text. */
export interface HostApi {
  /** The workspace's folders, and the files with unsaved edits. */
  surroundings(): { roots: string[]; unsaved: string[] };
  stat(href: string): Promise<Entry | undefined>;
  list(href: string): ReturnType<Storage['list']>;
  read(href: string): Promise<Uint8Array>;
  progress(stage: Stage): void;
}

export let host: Remote<HostApi>;

export function serve(api: object): void {
  host = connect<HostApi>(parentPort!, api).remote;
}

/** Large data passes through the host as bytes, which it need not copy or walk. */
export function jsonBytes(value: unknown): Uint8Array {
  const bytes = new TextEncoder().encode(JSON.stringify(value)) as Uint8Array<ArrayBuffer>;
  return handOver(bytes, [bytes]);
}
