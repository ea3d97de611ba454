import { startCodecs } from '../../image/codecs';
import { serve } from './host';
import { inspector } from './inspector';
import { jobs } from './jobs';
import { preview } from './preview';
import { validate } from './validation';
import { sources } from './workspace';

const api = { ...inspector, ...jobs, ...preview, validate, warmUp: startCodecs, sources: (): string[] => [...sources] };
export type WorkerApi = typeof api;

serve(api);
