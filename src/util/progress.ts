/** The stages of a Combine, in order. */
export const STAGES = ['Reading', 'Planning', 'Packing textures', 'Merging meshes', 'Writing'] as const;
export type Stage = (typeof STAGES)[number];

/** Hears of each stage as it begins. It may fail, to stop the work. */
export type Progress = (stage: Stage) => void | Promise<void>;
