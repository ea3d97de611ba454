/** What an engine holds, in bytes. */
export interface Memory {
  geometryBytes: number;
  textureBytes: number;
}
