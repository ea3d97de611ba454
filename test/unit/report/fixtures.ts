import { DEFAULT_REPORT_SETTINGS } from '../../../src/report/catalog';
import { buildReport } from '../../../src/report/report';
import type { Report, ReportSettings } from '../../../src/report/report-types';
import type { PlanSummary } from '../../../src/report/summary';
import { readModel } from '../../../src/gltf/read';

const dataUri = (bytes: Uint8Array) => `data:application/octet-stream;base64,${Buffer.from(bytes).toString('base64')}`;

const TYPES = {
  POSITION: 'VEC3',
  NORMAL: 'VEC3',
  TEXCOORD: 'VEC2',
  TANGENT: 'VEC4',
  COLOR: 'VEC4',
  JOINTS: 'VEC4',
  WEIGHTS: 'VEC4',
};

export const THREE_ATTRIBUTES = ['POSITION', 'NORMAL', 'TEXCOORD_0'];
export const FIVE_ATTRIBUTES = [...THREE_ATTRIBUTES, 'TEXCOORD_1', 'TANGENT'];
export const SKIN_ATTRIBUTES = ['POSITION', 'NORMAL', 'JOINTS_0', 'WEIGHTS_0'];

/** Builds glTF JSON. The rules read no vertex data, so accessors have sizes and no bytes. */
export class Sketch {
  json = {
    asset: { version: '2.0' },
    nodes: [],
    meshes: [],
    materials: [],
    accessors: [],
    textures: [],
    samplers: [],
    images: [],
    skins: [],
    animations: [],
    bufferViews: [],
    buffers: [],
  };

  accessor(count: number, type: string, componentType = 5126) {
    return this.json.accessors.push({ count, type, componentType }) - 1;
  }

  /** The header of a square PNG; `tag` makes its bytes differ. */
  texture({ size = 64, tag = 0, sampler = undefined } = {}) {
    const bytes = Buffer.alloc(34, tag);
    bytes.write('\x89PNG', 'latin1');
    bytes.writeUInt32BE(size, 16);
    bytes.writeUInt32BE(size, 20);
    const source = this.json.images.push({ uri: dataUri(bytes) }) - 1;
    return { index: this.json.textures.push({ source, sampler: sampler && this.json.samplers.push(sampler) - 1 }) - 1 };
  }

  material(name: string, properties = {}) {
    return this.json.materials.push({ name, ...properties }) - 1;
  }

  painted(name: string, properties = {}) {
    return this.material(name, { pbrMetallicRoughness: { baseColorTexture: this.texture() }, ...properties });
  }

  coloured(name: string, red: number, properties = {}) {
    return this.material(name, { pbrMetallicRoughness: { baseColorFactor: [red, 0, 0, 1] }, ...properties });
  }

  mesh(vertices: number, material?: number, names = THREE_ATTRIBUTES, properties = {}) {
    const attributes = Object.fromEntries(
      names.map((name) => [
        name,
        this.accessor(vertices, TYPES[name.replace(/_\d+$/, '')], name.startsWith('JOINTS') ? 5121 : 5126),
      ]),
    );
    return this.json.meshes.push({ primitives: [{ attributes, material, ...properties }] }) - 1;
  }

  node(name: string, mesh?: number, properties = {}) {
    return this.json.nodes.push({ name, mesh, ...properties }) - 1;
  }

  copies(count: number, name: string, mesh: number) {
    for (let i = 0; i < count; i++) this.node(name, mesh);
    return this;
  }

  skin(bones: number) {
    const joints = Array.from({ length: bones }, (_, i) => this.node(`Bone ${i}`));
    this.json.nodes[joints[0]].children = joints.slice(1);
    return this.json.skins.push({ joints }) - 1;
  }

  animate(target: object) {
    const buffer =
      this.json.buffers.push({ byteLength: 12, uri: dataUri(new Uint8Array(Float32Array.of(1, 2, 3).buffer)) }) - 1;
    const output = this.accessor(1, 'VEC3');
    this.json.accessors[output].bufferView = this.json.bufferViews.push({ buffer, byteLength: 12 }) - 1;
    this.json.animations.push({
      channels: [{ sampler: 0, target }],
      samplers: [{ input: this.accessor(1, 'SCALAR'), output }],
    });
  }

  text() {
    return JSON.stringify(this.json, null, 2);
  }

  model() {
    return readModel('sketch.gltf', Buffer.from(this.text()), () => Promise.reject(new Error('no such file')));
  }

  async report(settings: Partial<ReportSettings> = {}, plan?: PlanSummary) {
    return buildReport(await this.model(), { ...DEFAULT_REPORT_SETTINGS, ...settings }, plan);
  }
}

/** Copies of one mesh whose material reads every attribute that it has. */
export function benches(count: number, vertices: number, attributes = THREE_ATTRIBUTES) {
  const sketch = new Sketch();
  const material = sketch.painted(
    'Wood',
    attributes.includes('TANGENT') ? { normalTexture: sketch.texture({ tag: 1 }) } : {},
  );
  return sketch.copies(count, 'Bench', sketch.mesh(vertices, material, attributes));
}

export function planOf(batches: { draws: number[]; reason?: object }[], offers = []): PlanSummary {
  const memory = { geometryBytes: 100, textureBytes: 200 };
  const named = batches.map((batch, i) => ({ name: `Batch ${i}`, vertices: 0, ...batch })) as PlanSummary['batches'];
  return {
    drawsBefore: batches.flatMap(({ draws }) => draws).length,
    drawsAfter: batches.length,
    before: memory,
    after: memory,
    batches: named,
    pages: [],
    offers,
  };
}

export const rulesOf = ({ findings }: Report) => findings.map(({ rule }) => rule);
export const labelsOf = ({ draws, verdicts }: Report) => draws.map(({ verdict }) => verdicts[verdict].label);
export const linesOf = ({ draws, texts }: Report, draw = 0) => draws[draw].lines.map((line) => texts[line]);
export const findingOf = ({ findings }: Report, id: string) => findings.find(({ rule }) => rule === id);
