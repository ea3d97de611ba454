import type { Memory } from '../../report/summary';

const MIB = 2 ** 20;

export interface Budget extends Memory {
  fileBytes: number;
}

/** The most that a result may cost: a multiple of its source or, for small sources, a fixed amount more. */
export function budgetFor({ textureBytes, geometryBytes, fileBytes }: Budget): Budget {
  return {
    textureBytes: Math.max(1.5 * textureBytes, textureBytes + 4 * MIB),
    geometryBytes: Math.max(2 * geometryBytes, geometryBytes + 16 * MIB),
    fileBytes: Math.max(2 * fileBytes, fileBytes + 2 * MIB),
  };
}

/** What is left to spend on geometry that buys draws: copies, morph padding, back faces and cuts. */
export class GeometryBudget {
  /** Whether anything has depended on what it holds. */
  wasAsked = false;

  constructor(
    public memory: number,
    public file: number,
    /** File bytes for each byte of geometry; below 1 for compressed models. */
    readonly fileRatio: number,
  ) {}

  copy(): GeometryBudget {
    return new GeometryBudget(this.memory, this.file, this.fileRatio);
  }

  canAfford(bytes: number, storedBytes = bytes): boolean {
    return (bytes <= 0 || bytes <= this.memory) && (storedBytes <= 0 || storedBytes * this.fileRatio <= this.file);
  }

  /** Spends the bytes if they are there. `storedBytes` is the part of them that a file must hold. */
  trySpend(bytes: number, storedBytes = bytes): boolean {
    this.wasAsked = true;
    if (!this.canAfford(bytes, storedBytes)) return false;
    this.memory -= bytes;
    this.file -= storedBytes * this.fileRatio;
    return true;
  }
}
