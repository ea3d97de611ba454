// What the Khronos glTF Validator has against a file.
import { readFile, readReferred } from '../../files/open';
import { accessorsOf } from '../../gltf/geometry';
import type { Gltf } from '../../gltf/model';
import type { DrawRow, Report } from '../../report/report-types';
import { groupBy } from '../../util/collections';
import { formatCount } from '../../util/format';
import type { Listed } from '../protocol';
import { currentWorkspace } from './workspace';

/** All of the validator's errors that have one code. */
export interface FileError {
  code: string;
  message: string;
  /** A JSON pointer for each. */
  pointers: string[];
}

/** The validator stops here, counting warnings too. A broken exporter repeats one error for every vertex. */
const MOST_ISSUES = 10_000;
const ERROR = 0;

export async function validate(href: string): Promise<FileError[]> {
  const { validateBytes } = await import('gltf-validator');
  const workspace = await currentWorkspace();
  const url = new URL(href);
  const { issues } = await validateBytes(new Uint8Array(await readFile(workspace.storage, url)), {
    maxIssues: MOST_ISSUES,
    // A missing file is reported already, with its cause.
    ignoredIssues: ['IO_ERROR', 'UNUSED_OBJECT', 'BUFFER_VIEW_TARGET_MISSING'],
    // The validator gets only what OneDraw itself may read.
    externalResourceFunction: async (uri) => new Uint8Array(await readReferred(workspace, url, uri, 'buffer')),
  });
  const errors = issues.messages.filter(({ severity }) => severity === ERROR);
  return [...groupBy(errors, ({ code }) => code)].map(([code, alike]) => {
    const [{ message, pointer }] = alike;
    const others = alike.length > 1 ? ` And ${formatCount(alike.length - 1)} more like it.` : '';
    return {
      code,
      message: `Invalid glTF${pointer ? ` at ${pointer}` : ''}: ${message}${others}`,
      pointers: alike.map((error) => error.pointer ?? ''),
    };
  });
}

/** An error as a finding, with the draws whose node, mesh, material or data it points into. */
export function findingOf({ code, message, pointers }: FileError, json: Gltf, { draws }: Report): Listed {
  const subjects = new Set(pointers.map((pointer) => pointer.split('/', 3).join('/')));
  const isConcerned = ({ node, mesh, primitive, material }: DrawRow): boolean =>
    [
      `/nodes/${node}`,
      `/meshes/${mesh}`,
      `/materials/${material}`,
      ...accessorsOf(json.meshes[mesh].primitives[primitive]).map((accessor) => `/accessors/${accessor}`),
    ].some((subject) => subjects.has(subject));
  return {
    rule: code,
    severity: 'error',
    message,
    pointer: pointers[0],
    draws: draws.flatMap((row, draw) => (isConcerned(row) ? [draw] : [])),
    fixedByCombine: false,
  };
}
