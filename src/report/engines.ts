import {
  AUTOMATIC_INSTANCING,
  DYNAMIC_BATCHING,
  GPU_INSTANCING,
  RESIDENT_DRAWER,
  STATIC_BATCHING,
  type Method,
} from './methods';
import type { BatchCounts, Target } from './report-types';

export interface Engine {
  name: string;
  methods: Partial<Record<keyof BatchCounts, Method>>;
  /** The method that needs no work on each object, and so decides a draw's verdict. */
  automatic?: keyof BatchCounts;
  /** What anyone who reads the estimates should know. */
  note: string;
}

export const ENGINES: Record<Target, Engine> = {
  unity: {
    name: 'Unity',
    methods: { dynamic: DYNAMIC_BATCHING, static: STATIC_BATCHING, instanced: GPU_INSTANCING },
    automatic: 'dynamic',
    note: 'Dynamic batching is deprecated in Unity 6.5 and gone in 6.6.',
  },
  'unity-srp': {
    name: 'Unity',
    methods: { static: STATIC_BATCHING, instanced: RESIDENT_DRAWER },
    automatic: 'instanced',
    note: 'The SRP Batcher makes draw calls with one shader variant cheaper, not fewer.',
  },
  godot: {
    name: 'Godot',
    methods: { instanced: AUTOMATIC_INSTANCING },
    automatic: 'instanced',
    note: 'Only the Forward+ renderer instances by itself; Mobile and Compatibility do not.',
  },
  web: { name: 'three.js', methods: {}, note: 'three.js batches nothing by itself: each mesh is a draw call.' },
};
