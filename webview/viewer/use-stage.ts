import type { RefObject } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Box3, Vector3 } from 'three';
import { recall, remember } from '../host';
import { samplePoints } from './parts';
import type { ShownModel } from './shown-model';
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

/** A model that has grown or shrunk by more than this is framed anew. */
const MOST_GROWTH = 2;

export const homeDirection = ({ facing }: ShownModel): Vector3 => new Vector3(0.55 * facing, 0.42, facing);

/** Puts the camera where the user left it, unless the models have changed so that it no longer shows them. */
export function placeCamera(stage: Stage, models: ShownModel[]): void {
  const bounds = models.reduce((whole, model) => whole.union(model.bounds), new Box3());
  if (bounds.isEmpty()) return;
  const [camera, seen] = [recall<CameraState>('camera'), recall<number[][]>('bounds')];
  remember('bounds', [bounds.min.toArray(), bounds.max.toArray()]);
  stage.setExtent(bounds);
  const points = (): Vector3[] => samplePoints(models.flatMap(({ allParts }) => allParts));
  if (camera && seen) {
    stage.cameraState = camera;
    const earlier = new Box3().setFromArray(seen.flat());
    const growth = bounds.max.distanceTo(bounds.min) / earlier.max.distanceTo(earlier.min);
    if (earlier.equals(bounds) || (Math.max(growth, 1 / growth) <= MOST_GROWTH && stage.shows(points()))) return;
  }
  stage.frame(points(), homeDirection(models[0]));
}
