import type { Progress } from 'vscode';
import { notificationText } from '../plain-text';

const PAUSE_MS = 500;

/**
 * A notification's bar, which stands still between updates. A window without a GPU takes most of a core to animate
 * one, and the work needs that core.
 */
export class ProgressBar {
  private shownShare = 0;
  private waiting?: { message: string; share: number };
  private pause?: NodeJS.Timeout;

  constructor(private readonly progress: Progress<{ message?: string; increment: number }>) {
    // Until it has had an increment, the bar runs from side to side.
    progress.report({ increment: 0 });
  }

  /** `share` is how much of the work is done, from 0 to 1. */
  readonly report = (message: string, share: number): void => {
    this.waiting = { message, share };
    if (!this.pause) this.update();
  };

  dispose(): void {
    clearTimeout(this.pause);
  }

  private update(): void {
    this.pause = undefined;
    if (!this.waiting) return;
    const { message, share } = this.waiting;
    this.progress.report({ message: notificationText(message), increment: 100 * (share - this.shownShare) });
    this.shownShare = share;
    this.waiting = undefined;
    this.pause = setTimeout(() => this.update(), PAUSE_MS);
  }
}
