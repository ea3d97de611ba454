import type { Scene } from 'three';
import type { Stage } from '../viewer/stage';
import { difference } from './difference';

export type Layout = 'sides' | 'wipe' | 'heat';

/** The share of pixels that differ in the picture as it is now, or why there is none. */
export type Reading = number | 'moving' | 'empty';

/** Counting pixels waits for the GPU, so it waits until the picture has stood still for this long. */
const SETTLE_MS = 200;

/** Draws two scenes through the stage's one camera. */
export class PairView {
  readonly scenes: [Scene, Scene];
  private layout: Layout = 'sides';
  private wipe = 0.5;
  private settling = 0;
  private reading: Reading = 'moving';
  private isHeld = false;

  constructor(
    private readonly stage: Stage,
    private readonly heatMap: HTMLCanvasElement,
    private readonly onReading: (reading: Reading) => void,
  ) {
    this.scenes = [stage.newScene(), stage.newScene()];
    stage.onDraw = () => this.draw();
  }

  arrange(layout: Layout, wipe: number): void {
    this.layout = layout;
    this.wipe = wipe;
    this.stage.columns = layout === 'sides' ? 2 : 1;
    this.stage.invalidate();
  }

  private draw(): void {
    clearTimeout(this.settling);
    if (this.isHeld) return;
    if (this.layout === 'heat') return this.measure();
    this.drawBoth();
    this.tell('moving');
    this.settling = window.setTimeout(() => this.measure(), SETTLE_MS);
  }

  private get viewWidth(): number {
    return Math.floor(this.stage.canvas.width / this.stage.columns);
  }

  /** Renders one side into the view that starts at `left`, within the columns `from` to `to`. */
  private render(side: number, left: number, from: number, to: number): void {
    const { renderer, camera, canvas } = this.stage;
    renderer.setViewport(left, 0, this.viewWidth, canvas.height);
    renderer.setScissor(from, 0, to - from, canvas.height);
    renderer.setScissorTest(true);
    renderer.render(this.scenes[side], camera);
  }

  /** Where the first model's picture ends and the second's begins. */
  private get border(): number {
    return this.layout === 'sides' ? this.viewWidth : Math.round(this.stage.canvas.width * this.wipe);
  }

  private drawSecond(): void {
    this.render(1, this.layout === 'sides' ? this.border : 0, this.border, this.stage.canvas.width);
  }

  private drawBoth(): void {
    this.render(0, 0, 0, this.border);
    this.drawSecond();
  }

  private measure(): void {
    const [width, height] = [this.viewWidth, this.stage.canvas.height];
    const gl = this.stage.renderer.getContext();
    // Both are read from the same pixels, so that equal models give equal bytes. The first is left standing.
    const [after, before] = [1, 0].map((side) => {
      this.render(side, 0, 0, width);
      const pixels = new Uint8Array(width * height * 4);
      gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
      return pixels;
    });
    const { share, heat } = difference(before, after);
    if (this.layout === 'heat')
      Object.assign(this.heatMap, { width, height })
        .getContext('2d')!
        .putImageData(new ImageData(heat, width, height), 0, 0);
    else this.drawSecond();
    this.tell(share ?? 'empty');
  }

  private tell(reading: Reading): void {
    this.onReading((this.reading = reading));
  }

  /** Makes a change, draws nothing while it goes on, and then measures without waiting for the picture to settle. */
  async measureAfter(change: () => Promise<void>): Promise<Reading> {
    this.isHeld = true;
    try {
      await change();
      // This sizes the canvas, and takes back the frames that were asked for.
      this.stage.draw();
    } finally {
      this.isHeld = false;
    }
    this.measure();
    return this.reading;
  }
}
