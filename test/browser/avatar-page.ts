// Draws avatars as an application would, with nothing of OneDraw's.
import { VRMLoaderPlugin } from '@pixiv/three-vrm';
import { AmbientLight, DirectionalLight, PerspectiveCamera, Scene, WebGLRenderer } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const SIZE = 320;
const renderer = new WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(SIZE, SIZE);

/** A PNG data URL for each view: at rest, with each expression, with its springs swung, and as its wearer sees it. */
globalThis.drawAvatar = async (base64, eye = [0.3, 0.2, 5], target = [0, 0, 0]) => {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
  const { vrm } = (await loader.parseAsync(bytes.buffer, '')).userData;
  const light = new DirectionalLight('white', 2);
  light.position.set(1, 0.5, 0.5 * Math.sign(eye[2]));
  const scene = new Scene().add(vrm.scene, light, new AmbientLight('white', 0.3));
  scene.traverse((object) => (object.frustumCulled = false));
  const camera = new PerspectiveCamera(35);
  camera.position.fromArray(eye);
  camera.lookAt(...target);

  const pictures = {};
  const draw = (view) => {
    renderer.render(scene, camera);
    pictures[view] = renderer.domElement.toDataURL();
  };
  draw('rest');
  for (const name of Object.keys(vrm.expressionManager.expressionMap)) {
    vrm.expressionManager.resetValues();
    vrm.expressionManager.setValue(name, 1);
    vrm.expressionManager.update();
    draw(name);
  }
  vrm.humanoid.getNormalizedBoneNode('spine').rotation.z = 0.3;
  vrm.update(0.02);
  draw('swung');
  vrm.firstPerson.setup();
  camera.layers.enable(vrm.firstPerson.firstPersonOnlyLayer);
  draw('first person');
  return pictures;
};
