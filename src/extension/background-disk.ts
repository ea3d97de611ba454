import * as fs from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { asMissing, entryOf, listingOf } from '../files/disk';
import type { Storage } from '../files/storage';

/** The local disk, for a thread that must not block. */
export const backgroundDisk: Storage = {
  stat: (url) => fs.stat(url).then(entryOf, asMissing),
  read: (url) => fs.readFile(url),
  list: (url) => fs.readdir(url, { withFileTypes: true }).then(listingOf),
  async write(url, chunks) {
    await fs.mkdir(new URL('.', url), { recursive: true });
    await fs.writeFile(url, chunks);
  },
  rename: fs.rename,
  remove: (url) => fs.rm(url, { force: true }),
  resolve: async (url) => pathToFileURL(await fs.realpath(url)),
};
