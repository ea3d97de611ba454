import { dracoCodec } from '../../gltf/draco-threads';
import { startCodecs } from '../../image/codecs';
import { basisCodec } from '../../image/ktx2';
import { useCodecThreads } from '../../util/threads';
import { serve } from './host';
import { inspector } from './inspector';
import { jobs } from './jobs';
import { preview } from './preview';
import { validate } from './validation';
import { sources } from './workspace';

const api = {
  ...inspector,
  ...jobs,
  ...preview,
  ...dracoCodec,
  ...basisCodec,
  validate,
  warmUp: startCodecs,
  /** Its own threads end with it. */
  useAllCores: (): void => useCodecThreads(__filename),
  sources: (): string[] => [...sources],
};
export type WorkerApi = typeof api;

serve(api);
