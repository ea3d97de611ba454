/** Hears of each stage as it begins. It may fail, to stop the work. */
export type Progress = (stage: string) => void | Promise<void>;
