// Published through the API, so nothing here reaches the glTF layer.

/** What a recipe may say of one of its files. */
export interface InputRules {
  /** Names of nodes to leave out. One that starts with "!" names what stays. */
  remove?: string[];
  /** Names of nodes to leave apart. */
  keep?: string[];
  /** The name or index of the one scene to take. */
  scene?: string | number;
  /** The skeleton's bone for some of the file's own. Null grafts one. */
  bones?: Record<string, string | null>;
}

/** Where a prop hangs. */
export interface Mount {
  bone: string;
  /** In the bone's own axes and units. */
  offset?: number[];
  /** Degrees about the bone's X, then its Y, then its Z; or a quaternion. */
  rotation?: number[];
  scale?: number | number[];
}

export interface Attachment extends Mount {
  file: string;
}
