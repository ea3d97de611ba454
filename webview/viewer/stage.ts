import { Box3, NeutralToneMapping, PerspectiveCamera, Scene, Sphere, Vector3, WebGLRenderer } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { zoomOf } from '../ui/keys';
import { distanceToFit, middleAlong } from './framing';
import { studioLight } from './studio';

export interface CameraState {
  position: number[];
  target: number[];
}

const FIELD_OF_VIEW = 40;
/** A press of + or - changes the camera's distance by this factor. */
const ZOOM_STEP = 1.25;
/** The share of the view that a framed model spans. */
const FILL = 0.84;
/** While frames take longer than this, a drag is drawn as a draft, at a lower resolution. */
const SLOW_FRAME_MS = 50;
const DRAFT_PIXEL_RATIO = 0.5;
const FENCE_POLL_MS = 10;

/** A canvas with a camera and light. It draws only when asked to. The constructor throws where there is no WebGL. */
export class Stage {
  readonly renderer: WebGLRenderer;
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  readonly controls: OrbitControls;
  /** The number of views side by side. */
  columns = 1;
  onDraw: (draft: boolean) => void = () => {};
  private readonly restExtent = new Sphere(new Vector3(), 1);
  /** What the clip planes must not cut. */
  private readonly extent = new Sphere(new Vector3(), 1);
  private readonly light = studioLight();
  private frameRequest = 0;
  private dragging = false;
  private slow = false;

  constructor(readonly canvas: HTMLCanvasElement) {
    // A clear canvas lets the theme's background through.
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true, stencil: true });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.debug.checkShaderErrors = false;
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.zoomToCursor = true;
    this.controls.listenToKeyEvents(canvas);
    this.controls.addEventListener('change', () => this.invalidate());
    this.controls.addEventListener('start', () => (this.dragging = true));
    this.controls.addEventListener('end', () => {
      this.dragging = false;
      this.invalidate();
    });
    canvas.addEventListener('keydown', (event) => this.zoom(zoomOf(event)));
    new ResizeObserver(() => this.invalidate()).observe(canvas);
    canvas.addEventListener('webglcontextrestored', () => this.invalidate());
  }

  newScene(): Scene {
    // Models update their matrices when their pose changes, not on every frame.
    return Object.assign(new Scene(), { environment: this.light, matrixWorldAutoUpdate: false });
  }

  invalidate(): void {
    this.frameRequest ||= requestAnimationFrame(() => this.draw());
  }

  private zoom(steps: number): void {
    const { camera, controls } = this;
    camera.position
      .sub(controls.target)
      .divideScalar(ZOOM_STEP ** steps)
      .add(controls.target);
    controls.update();
  }

  /** Whether any of the points is in view. */
  shows(points: Vector3[]): boolean {
    this.fitProjection();
    this.camera.updateMatrixWorld();
    const view = new Box3(new Vector3(-1, -1, -1), new Vector3(1, 1, 1));
    return points.some((point) => view.containsPoint(point.clone().project(this.camera)));
  }

  /** Draws at once, where `invalidate` waits for the next frame. */
  draw(): void {
    cancelAnimationFrame(this.frameRequest);
    this.frameRequest = 0;
    const { canvas, renderer } = this;
    if (!canvas.clientWidth || !canvas.clientHeight) return;
    const draft = this.dragging && this.slow;
    const ratio = draft ? DRAFT_PIXEL_RATIO : Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.ceil(canvas.clientWidth * ratio), Math.ceil(canvas.clientHeight * ratio)];
    if (canvas.width !== width || canvas.height !== height) renderer.setSize(width, height, false);
    this.fitProjection();
    const start = performance.now();
    this.onDraw(draft);
    if (!draft) void this.finished().then(() => (this.slow = performance.now() - start > SLOW_FRAME_MS));
  }

  /** Settles when the GPU has done all that was queued: rendering itself returns long before. */
  async finished(): Promise<void> {
    const gl = this.renderer.getContext() as WebGL2RenderingContext;
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    while (fence && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED)
      await new Promise((resolve) => setTimeout(resolve, FENCE_POLL_MS));
    gl.deleteSync(fence);
  }

  /** Clip planes follow the camera, so that depth stays precise at any scale. */
  private fitProjection(): void {
    const { camera, canvas, extent } = this;
    const distance = camera.position.distanceTo(extent.center);
    camera.aspect = canvas.clientWidth / this.columns / canvas.clientHeight || 1;
    camera.far = distance + extent.radius * 20;
    camera.near = Math.max(
      camera.position.distanceTo(this.controls.target) / 100,
      (distance - extent.radius * 3) / 2,
      camera.far / 1e6,
    );
    camera.updateProjectionMatrix();
  }

  setExtent(bounds: Box3): void {
    bounds.getBoundingSphere(this.restExtent).radius ||= 1;
    this.extent.copy(this.restExtent);
  }

  /** Moves the camera until the points fill the view. It looks from a direction, by default its present one. */
  frame(points: Vector3[], from?: Vector3): void {
    const { camera, controls } = this;
    const direction = (from?.clone() ?? camera.position.clone().sub(controls.target)).normalize();
    const box = new Box3().setFromPoints(points);
    box.getCenter(controls.target);
    // A clip may have carried the model far from where it rests.
    this.extent.copy(this.restExtent).union(box.getBoundingSphere(new Sphere()));
    camera.position.copy(controls.target).add(direction);
    camera.lookAt(controls.target);
    this.fitProjection();
    const toView = camera.quaternion.clone().invert();
    const seen = points.map((point) => point.clone().sub(controls.target).applyQuaternion(toView));
    const slope = Math.tan((FIELD_OF_VIEW * Math.PI) / 360) * FILL;
    const distance = Math.max(
      distanceToFit(seen, 'x', slope * camera.aspect),
      distanceToFit(seen, 'y', slope),
      this.extent.radius * (points.length ? 0.001 : 3),
    );
    controls.target.add(
      new Vector3(middleAlong(seen, 'x', distance), middleAlong(seen, 'y', distance), 0).applyQuaternion(
        camera.quaternion,
      ),
    );
    camera.position.copy(controls.target).addScaledVector(direction, distance);
    controls.update();
    this.invalidate();
  }

  get cameraState(): CameraState {
    return { position: this.camera.position.toArray(), target: this.controls.target.toArray() };
  }

  set cameraState({ position, target }: CameraState) {
    this.camera.position.fromArray(position);
    this.controls.target.fromArray(target);
    this.controls.update();
  }
}
