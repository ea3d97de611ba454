// glTF-Transform's steps for fewer draw calls, without its command line's start-up: node transform-peer.mjs INPUT OUTPUT
import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import * as steps from '@gltf-transform/functions';
import { createDecoderModule } from 'draco3dgltf';
import { MeshoptDecoder } from 'meshoptimizer/decoder';

const decoders = { 'draco3d.decoder': await createDecoderModule(), 'meshopt.decoder': MeshoptDecoder };
const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies(decoders);
const model = await io.read(process.argv[2]);
// This favours the peer: OneDraw compresses its result as the source was.
for (const { EXTENSION_NAME } of [KHRDracoMeshCompression, EXTMeshoptCompression])
  model.disposeExtension(EXTENSION_NAME);
for (const step of ['dedup', 'instance', 'palette', 'flatten', 'join']) await model.transform(steps[step]());
await io.write(process.argv[3], await model.transform(steps.prune({ keepSolidTextures: true })));
