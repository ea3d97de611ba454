// MToon, as three-vrm draws it. This module is loaded only for avatars.
import { MToonMaterialLoaderPlugin } from '@pixiv/three-vrm';
import { VRMMaterialsV0CompatPlugin } from '@pixiv/three-vrm-materials-v0compat';
import { AmbientLight, DirectionalLight } from 'three';
import type { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** MToon ignores an environment map. Together these show its lit colour at about full strength. */
const [KEY_LIGHT, FILL_LIGHT] = [0.75 * Math.PI, 0.25 * Math.PI];

export function addToon(loader: GLTFLoader): void {
  loader.register((parser) => new VRMMaterialsV0CompatPlugin(parser));
  loader.register((parser) => new MToonMaterialLoaderPlugin(parser));
  loader.register((parser) => ({
    name: 'toonLights',
    afterRoot({ scene }) {
      const key = new DirectionalLight('white', KEY_LIGHT);
      // A VRM 0.x avatar faces the other way.
      key.position.set(1, 1, parser.json.extensions?.VRM ? -1 : 1);
      scene.add(key, new AmbientLight('white', FILL_LIGHT));
      return null;
    },
  }));
}
