import { findNodeAtOffset, getNodePath, parseTree, type JSONPath, type Node } from 'jsonc-parser';
import type { HoverSubject } from '../../report/report-types';

/** The start's line and character, then the end's. */
export type Span = [number, number, number, number];

/** Indents a model's JSON, with each list of numbers on one line. */
export function prettyJson(text: string): string {
  // A string cannot hold a bare line break, so the pattern never matches inside one.
  return JSON.stringify(JSON.parse(text), null, 2).replace(
    /\[\n([\s\d,.e+-]+)\]/g,
    (_, numbers: string) => `[${numbers.trim().replace(/\s+/g, ' ')}]`,
  );
}

function childOf(node: Node | undefined, key: string): Node | undefined {
  if (node?.type === 'array') return node.children![Number(key)];
  return node?.children?.find((property) => property.children![0].value === key)?.children![1];
}

/** What a place in the JSON describes, or refers to by index. */
function subjectAt([collection, index, key, position, inner]: JSONPath, value: unknown): HoverSubject | undefined {
  if (typeof index !== 'number') return undefined;
  const reference = typeof value === 'number' ? value : undefined;
  if (collection === 'materials') return { material: index };
  if (collection === 'meshes') {
    if (key !== 'primitives' || typeof position !== 'number') return { mesh: index };
    return inner === 'material' && reference !== undefined
      ? { material: reference }
      : { mesh: index, primitive: position };
  }
  const listsNodes = (collection === 'nodes' && key === 'children') || (collection === 'scenes' && key === 'nodes');
  if (listsNodes && reference !== undefined) return { node: reference };
  return collection === 'nodes' ? { node: index } : undefined;
}

/** Maps between places in a model's JSON text and the things that it describes. */
export class JsonText {
  private readonly root: Node | undefined;
  private readonly lineStarts = [0];

  constructor(readonly text: string) {
    this.root = parseTree(text);
    for (const { index, 0: ending } of text.matchAll(/\r\n?|\n/g)) this.lineStarts.push(index + ending.length);
  }

  private spanOf({ offset, length }: Node): Span {
    const place = (at: number): [number, number] => {
      const line = this.lineStarts.findLastIndex((start) => start <= at);
      return [line, at - this.lineStarts[line]];
    };
    return [...place(offset), ...place(offset + length)];
  }

  /** An object is marked by its name, or else its first property, so that a squiggle stays short. */
  spanOfPointer(pointer: string): Span | undefined {
    const found = pointer.split('/').slice(1).reduce(childOf, this.root);
    // A primitive has no name; where it is its mesh's only one, the mesh's name stands for it.
    const isOnlyPrimitive = pointer.endsWith('/primitives/0') && found?.parent?.children!.length === 1;
    const node = isOnlyPrimitive ? found.parent!.parent!.parent : found;
    if (node?.type !== 'object') return node && this.spanOf(node);
    const mark = childOf(node, 'name')?.parent ?? node.children![0] ?? node;
    return this.spanOf(mark.children?.[1]?.children ? mark.children[0] : mark);
  }

  subjectAt(line: number, character: number): { subject: HoverSubject; span: Span } | undefined {
    const node = this.root && findNodeAtOffset(this.root, this.lineStarts[line] + character);
    if (!node || node.children) return undefined;
    const subject = subjectAt(getNodePath(node), node.value);
    return subject && { subject, span: this.spanOf(node) };
  }
}
