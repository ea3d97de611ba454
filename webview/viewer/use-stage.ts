import type { RefObject } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { recall, remember } from '../host';
import { boundsOf, samplePoints, type Part } from './parts';
import { Stage, type CameraState } from './stage';

const NO_WEBGL = 'The 3D view needs WebGL 2, which is not available here. The figures do not depend on it.';
const CONTEXT_LOST = 'The graphics driver closed this 3D view. Close the tab and open it again.';

/** Puts a stage on the canvas once `wanted`, so that compiling shaders never delays the first figures. */
export function useStage(
  canvas: RefObject<HTMLCanvasElement | null>,
  wanted: boolean,
): { stage?: Stage; fault?: string } {
  const [stage, setStage] = useState<Stage>();
  const [fault, setFault] = useState<string>();
  useEffect(() => {
    if (!wanted || stage) return;
    try {
      const created = new Stage(canvas.current!);
      created.controls.addEventListener('change', () => remember('camera', created.cameraState));
      created.canvas.addEventListener('webglcontextlost', () => setFault(CONTEXT_LOST));
      created.canvas.addEventListener('webglcontextrestored', () => setFault(undefined));
      // A browser frees a context only when it collects it, which may be long after the tab has closed.
      addEventListener('pagehide', () => created.renderer.forceContextLoss());
      setStage(created);
    } catch {
      setFault(NO_WEBGL);
    }
  }, [wanted]);
  return { stage, fault };
}

/** Puts the camera where the user left it, or else where it shows the whole model. */
export function placeCamera(stage: Stage, parts: Part[]): void {
  const camera = recall<CameraState>('camera');
  stage.setExtent(boundsOf(parts));
  if (camera) stage.cameraState = camera;
  else stage.frame(samplePoints(parts), true);
}
