import { MeshoptDecoder } from 'meshoptimizer/decoder';
import {
  AnimationMixer,
  LoopOnce,
  SkinnedMesh,
  Texture,
  type AnimationClip,
  type Box3,
  type Material,
  type Object3D,
  type ShaderMaterial,
} from 'three';
import { GLTFLoader, type GLTF } from 'three/addons/loaders/GLTFLoader.js';
import type { AtlasTile, DisplayExtras } from '../../src/extension/protocol';
import { boundsOf, Part, wholePart, type Drawable } from './parts';
import type { Hit } from './pick';

const VARIANTS = 'KHR_materials_variants';
type VariantMappings = { material: number; variants: number[] }[];

export interface ShownImage {
  url: string;
  tiles: AtlasTile[];
}

export interface Pose {
  /** With none, or one that the model lacks, it is at rest. */
  clip?: string;
  time?: number;
  /** Blend shapes by name. They take precedence over the clip's. */
  weights?: ReadonlyMap<string, number>;
}

export function texturesOf(material: Material): Texture[] {
  const uniforms = Object.values((material as Partial<ShaderMaterial>).uniforms ?? {}).map(({ value }) => value);
  return [...Object.values(material), ...uniforms].filter((value): value is Texture => value instanceof Texture);
}

/** Looks in the GLB's JSON chunk, whose length stands at byte 12. */
function hasToon(glb: Uint8Array<ArrayBuffer>): boolean {
  const json = glb.subarray(20, 20 + new DataView(glb.buffer).getUint32(12, true));
  return /"VRMC_materials_mtoon":|"shader":"VRM\//.test(new TextDecoder().decode(json));
}

/** A display GLB, loaded: its objects by draw, and what can be played or switched in it. */
export class ShownModel {
  readonly root: Object3D;
  readonly clips: AnimationClip[];
  readonly variants: string[];
  /** Ordered so that the parts of one object are neighbours. */
  readonly parts = new Map<number, Part>();
  /** Each object with the material that the file gives it. */
  readonly materials = new Map<Drawable, Material>();
  /** MToon's second passes. */
  readonly outlines: Drawable[] = [];
  readonly bounds: Box3;
  /** By the source's index: the bones, the empty nodes, and the nodes above a mesh that is shown on its own. */
  readonly nodes = new Map<number, Object3D>();
  /** A VRM 0.x avatar faces along -z, and all else along +z. */
  readonly facing: number;
  private readonly defaultMaterials: Map<Drawable, Material>;
  private readonly usedMaterials = new Set<Material>();
  private readonly mixer: AnimationMixer;
  private readonly cleanUps: (() => void)[] = [];
  private readonly restWeights = new Map<number[], number[]>();
  private readonly morphing: Drawable[];
  private isAtRest = true;

  /** Without `images` it is a preview, whose materials have no textures. */
  static async load(glb: Uint8Array<ArrayBuffer>, images?: ShownImage[]): Promise<ShownModel> {
    const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register((parser) => {
      // The viewer finds an image's textures by this name.
      parser.json.images = images?.map(({ url }, index) => ({ name: String(index), uri: url }));
      return { name: 'images', loadTexture: () => (images ? null : Promise.resolve(null as never)) };
    });
    if (hasToon(glb)) (await import('./toon')).addToon(loader);
    const gltf = await loader.parseAsync(glb.buffer, '');
    // The loader leaves out a texture that it cannot decode, without a word.
    const sources = Object.entries<Promise<Texture>>(
      (gltf.parser as unknown as { sourceCache: Record<string, Promise<Texture>> }).sourceCache,
    );
    const failures = await Promise.all(
      sources.map(([image, source]) =>
        source.then(
          () => [],
          () => [Number(image)],
        ),
      ),
    );
    return new ShownModel(gltf, !images, images ?? [], failures.flat());
  }

  private constructor(
    private readonly gltf: GLTF,
    readonly isPreview: boolean,
    readonly images: ShownImage[],
    readonly undecodable: number[],
  ) {
    this.root = gltf.scene;
    this.clips = gltf.animations;
    this.variants = (gltf.parser.json.extensions?.[VARIANTS]?.variants ?? []).map(({ name }: { name: string }) => name);
    this.facing = gltf.parser.json.extensions?.VRM ? -1 : 1;
    this.mixer = new AnimationMixer(this.root);
    this.root.traverse((node) => this.addParts(node));
    this.defaultMaterials = new Map(this.materials);
    this.morphing = [...this.materials.keys()].filter(({ morphTargetInfluences }) => morphTargetInfluences);
    this.root.updateMatrixWorld(true);
    this.bounds = boundsOf(this.parts.values());
  }

  /** A display node keeps its mesh on a leaf of its own, so all that is below the leaf is the mesh's primitives, in order. */
  private addParts(node: Object3D): void {
    const { source, firstDraw, ranges } = node.userData as DisplayExtras['node'];
    if (source !== undefined) this.nodes.set(source, node);
    if (firstDraw === undefined && !ranges) return;
    const objects = (node.children.length ? node.children : [node]) as Drawable[];
    objects.forEach((object, slot) => {
      if (!object.geometry?.attributes.position) return;
      // Rest-pose bounds are wrong once a skin moves.
      if (object instanceof SkinnedMesh) {
        object.frustumCulled = false;
        object.boundingSphere = object.geometry.boundingSphere!;
      }
      if (Array.isArray(object.material)) this.detachOutline(object, object.material);
      if (object.morphTargetInfluences)
        this.restWeights.set(object.morphTargetInfluences, [...object.morphTargetInfluences]);
      this.materials.set(object, object.material);
      this.usedMaterials.add(object.material);
      for (const part of ranges?.map((range) => new Part(object, range)) ?? [wholePart(object, firstDraw! + slot)])
        this.parts.set(part.range.draw, part);
    });
  }

  /** The outline becomes a child, so that every object has one material. */
  private detachOutline(object: Drawable, [surface, material]: Material[]): void {
    const outline = Object.assign(object.clone(false), { material, userData: {}, matrixAutoUpdate: false });
    outline.morphTargetInfluences = object.morphTargetInfluences;
    outline.matrix.identity();
    object.material = surface;
    object.add(outline);
    this.outlines.push(outline);
    this.usedMaterials.add(material);
  }

  /** The source part that a triangle came from, where the model has part IDs. */
  partNameAt({ draw, triangle }: Hit): string | undefined {
    return (this.root.userData as DisplayExtras['scene']).parts?.[draw]?.find(([end]) => triangle < end)?.[1];
  }

  get allParts(): Part[] {
    return [...this.parts.values()];
  }

  partsOf(draws: number[]): Part[] {
    return draws.flatMap((draw) => this.parts.get(draw) ?? []);
  }

  pose({ clip: name, time = 0, weights }: Pose): void {
    const clip = this.clips.find((own) => own.name === name);
    const isAtRest = !clip && !weights?.size;
    if (isAtRest && this.isAtRest) return;
    this.isAtRest = isAtRest;
    // The mixer writes only what has changed since it started, so it starts anew.
    this.mixer.stopAllAction();
    for (const [influences, rest] of this.restWeights) Object.assign(influences, rest);
    if (clip) {
      const action = this.mixer.clipAction(clip).setLoop(LoopOnce, 1).play();
      action.paused = true;
      action.time = Math.min(time, clip.duration);
      this.mixer.update(0);
    }
    for (const [shape, weight] of weights ?? []) this.setMorph(shape, weight);
    this.root.updateMatrixWorld(true);
    for (const part of this.parts.values()) part.poseChanged();
  }

  /** Blend shapes by name, with their current weights. Parts that share a name share a slider. */
  get morphs(): Map<string, number> {
    const weights = new Map<string, number>();
    for (const { morphTargetDictionary = {}, morphTargetInfluences = [] } of this.morphing) {
      for (const [name, index] of Object.entries(morphTargetDictionary))
        if (!weights.has(name)) weights.set(name, morphTargetInfluences[index]);
    }
    return weights;
  }

  private setMorph(name: string, weight: number): void {
    for (const { morphTargetDictionary = {}, morphTargetInfluences = [] } of this.morphing) {
      if (Object.hasOwn(morphTargetDictionary, name)) morphTargetInfluences[morphTargetDictionary[name]] = weight;
    }
  }

  /** Gives each object the material of a variant; with no such variant, its own. */
  async chooseVariant(name: string | undefined): Promise<void> {
    const { parser } = this.gltf;
    const variant = name === undefined ? -1 : this.variants.indexOf(name);
    for (const [object, standard] of this.defaultMaterials) {
      const mappings: VariantMappings | undefined = object.userData.gltfExtensions?.[VARIANTS]?.mappings;
      if (!mappings) continue;
      const mapping = mappings.find(({ variants }) => variants.includes(variant));
      object.material = mapping ? await parser.getDependency('material', mapping.material) : standard;
      if (mapping) parser.assignFinalMaterial(object);
      this.materials.set(object, object.material);
      this.usedMaterials.add(object.material);
    }
  }

  onDispose(cleanUp: () => void): void {
    this.cleanUps.push(cleanUp);
  }

  dispose(): void {
    for (const cleanUp of this.cleanUps) cleanUp();
    this.root.removeFromParent();
    this.root.traverse((node) => {
      (node as Partial<Drawable>).geometry?.dispose();
      (node as Partial<SkinnedMesh>).skeleton?.dispose();
    });
    for (const material of this.usedMaterials) {
      material.dispose();
      for (const texture of texturesOf(material)) {
        texture.dispose();
        (texture.image as Partial<ImageBitmap> | null)?.close?.();
      }
    }
    for (const { url } of this.images) URL.revokeObjectURL(url);
  }
}
