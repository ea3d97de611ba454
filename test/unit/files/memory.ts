import assert from 'node:assert/strict';
import { validateBytes } from 'gltf-validator';
import { combineFiles } from '../../../src/files/combine';
import { sibling, type Storage } from '../../../src/files/storage';
import { InputError } from '../../../src/util/errors';
import { openGlb, type Raw } from '../gltf/raw';

export const at = (path: string) => sibling(new URL('memory:/project/'), path);

/** A workspace, /project, whose files are in a map. `touched` lists every URL that was asked about. */
export function memoryWorkspace(given: Record<string, Uint8Array | string>) {
  const files = new Map(Object.entries(given).map(([path, data]) => [at(path).href, Buffer.from(data)]));
  const touched: string[] = [];
  const storage: Storage = {
    async stat({ href }) {
      touched.push(href);
      return files.has(href) ? { kind: 'file', size: files.get(href)!.length } : undefined;
    },
    read: async ({ href }) => files.get(href)!,
    list: async () => [],
    write: async ({ href }, chunks) => void files.set(href, Buffer.concat(chunks)),
    async rename(from, to) {
      files.set(to.href, files.get(from.href)!);
      files.delete(from.href);
    },
    remove: async ({ href }) => void files.delete(href),
    resolve: async (url) => url,
  };
  return { storage, roots: [at('.')], files, touched };
}

/** Combines the first of the files, or the given inputs, into out.glb, and opens that. */
export async function combineGiven(
  files: Record<string, Uint8Array | string>,
  options = {},
  inputs = Object.keys(files).slice(0, 1),
) {
  const workspace = memoryWorkspace(files);
  const report = await combineFiles(
    workspace,
    { inputs: inputs.map((input) => at(input).href), output: at('out.glb').href, options },
    {},
  );
  return { report, ...openGlb(workspace.files.get(at('out.glb').href)!) };
}

export async function validatorErrors(bytes: Uint8Array) {
  const { issues } = await validateBytes(new Uint8Array(bytes));
  return issues.messages.filter(({ severity }) => severity === 0).map(({ code, pointer }) => `${code} ${pointer}`);
}

/** The result must pass the Khronos validator. */
export async function combineRaw(raw: Raw, options = {}) {
  const result = await combineGiven({ 'model.glb': raw.glb() }, options);
  assert.deepEqual(await validatorErrors(result.bytes), []);
  return result;
}

export function assertRefused(work: Promise<unknown>, message: string | RegExp) {
  return assert.rejects(work, (error: Error) => {
    assert.ok(error instanceof InputError, error.stack);
    if (typeof message === 'string') assert.equal(error.message, message);
    else assert.match(error.message, message);
    return true;
  });
}
