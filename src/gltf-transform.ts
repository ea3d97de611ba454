// Combine as a glTF-Transform function.
import {
  type Document,
  type Extension,
  Logger,
  type Property,
  PropertyType,
  type Transform,
  WebIO,
} from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { combine as combineBytes, type CombineOptions, type CombineReport } from './index';

export interface TransformOptions extends Partial<Omit<CombineOptions, 'compression' | 'root'>> {
  signal?: AbortSignal;
  onReport?: (report: CombineReport) => void;
}

type ExtensionType = typeof Extension & (new (document: Document) => Extension);

const typeOf = (extension: Extension): ExtensionType => extension.constructor as ExtensionType;

/** A Document holds its geometry decoded, and encodes it when it is written. */
const CODECS = ['KHR_draco_mesh_compression', 'EXT_meshopt_compression'];

/** Gives a document another's content. Its own codecs, and their settings, stay. */
function replaceContent(document: Document, source: Document): void {
  const childrenOf = (own: Document): Set<Property> =>
    new Set(
      own
        .getGraph()
        .listEdges()
        .map((edge) => edge.getChild()),
    );
  const isOwned = ({ propertyType }: Property): boolean => propertyType === PropertyType.TEXTURE_INFO;
  const root = document.getRoot();
  for (const property of childrenOf(document)) if (!isOwned(property)) property.dispose();
  for (const extension of root.listExtensionsUsed()) if (!CODECS.includes(extension.extensionName)) extension.dispose();
  for (const extension of source.getRoot().listExtensionsUsed())
    document.createExtension(typeOf(extension)).setRequired(extension.isRequired());

  const copies = new Map<Property, Property>();
  for (const property of childrenOf(source)) {
    const Type = property.constructor as new (graph: unknown) => Property;
    if (!isOwned(property)) copies.set(property, new Type(document.getGraph()));
  }
  const copyOf = <T extends Property>(property: T): T => (copies.get(property) ?? property) as T;
  for (const [property, copy] of copies) copy.copy(property, copyOf);
  const scene = source.getRoot().getDefaultScene();
  root.setDefaultScene(scene && copyOf(scene));
  for (const own of source.getRoot().listExtensions()) root.setExtension(own.extensionName, copyOf(own));
}

/**
 * Merges a document's meshes and packs its textures into an atlas, as `onedraw combine` does.
 *
 *     await document.transform(dedup(), combine({ target: 'web' }), prune());
 */
export function combine({ onReport, ...options }: TransformOptions = {}): Transform {
  const onedraw = async (document: Document): Promise<void> => {
    const used = document.getRoot().listExtensionsUsed().map(typeOf);
    const types = [
      ...used,
      ...ALL_EXTENSIONS.filter(({ EXTENSION_NAME }) => !used.some((own) => own.EXTENSION_NAME === EXTENSION_NAME)),
    ];
    // An extension that the writer is not told of is left out.
    const io = new WebIO()
      .setLogger(new Logger(Logger.Verbosity.ERROR))
      .registerExtensions(types.filter(({ EXTENSION_NAME }) => !CODECS.includes(EXTENSION_NAME)));
    const { json, resources } = await io.writeJSON(document);
    const model = { name: 'document.gltf', bytes: new TextEncoder().encode(JSON.stringify(json)), resources };
    const { files, ...report } = await combineBytes(model, options);
    replaceContent(document, await io.readBinary(files![0].bytes));
    onReport?.(report);
  };
  return onedraw;
}
