import { CancellationError, window, type LogOutputChannel } from 'vscode';
import { InputError, messageOf } from '../util/errors';
import { notificationText } from './plain-text';

let channel: LogOutputChannel | undefined;

export function log(): LogOutputChannel {
  return (channel ??= window.createOutputChannel('OneDraw', { log: true }));
}

/** Shows a notification whose buttons each run an action. It returns at once: a notification may never be answered. */
export function notify(
  kind: 'Information' | 'Warning' | 'Error',
  text: string,
  actions: Record<string, () => unknown> = {},
): void {
  const labels = Object.keys(actions);
  void window[`show${kind}Message`](notificationText(text), ...labels).then(
    (label) => label && reportingErrors(actions[label])(),
  );
}

/** What to tell the user. A fault of OneDraw's own also leaves its stack in the log. */
export function explain(error: unknown): string {
  if (error instanceof InputError) return error.message;
  log().error(error as Error);
  return `OneDraw failed unexpectedly: ${messageOf(error)}`;
}

/** Wraps a command so that a failure ends in one message, and a cancellation in none. */
export function reportingErrors<A extends unknown[], R>(
  action: (...args: A) => R,
): (...args: A) => Promise<Awaited<R> | undefined> {
  return async (...args): Promise<Awaited<R> | undefined> => {
    try {
      return await action(...args);
    } catch (error) {
      if (!(error instanceof CancellationError)) notify('Error', explain(error));
      return undefined;
    }
  };
}

/** Why the work failed, if it did. */
export async function faultOf(work: () => Promise<unknown>): Promise<string | undefined> {
  try {
    await work();
    return undefined;
  } catch (error) {
    if (error instanceof CancellationError) throw error;
    return explain(error);
  }
}

/** For work in the background, which ends early whenever its model closes or changes. */
export function ignoreCancellation(error: unknown): void {
  if (!(error instanceof CancellationError)) explain(error);
}
