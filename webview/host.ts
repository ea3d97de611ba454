import { useEffect, useState } from 'preact/hooks';
import type { Frame, Ready } from '../src/extension/protocol';

const vscode = acquireVsCodeApi();

export function post<Message>(message: Message): void {
  vscode.postMessage(message);
}

export function parsePayload<T>(payload: Uint8Array): T {
  return JSON.parse(new TextDecoder().decode(payload)) as T;
}

/** Starts the conversation with the extension. Returns the share of the current payload that has arrived. */
export function useHost<Message>(onMessage: (message: Message, payload: Uint8Array<ArrayBuffer>) => void): number {
  const [progress, setProgress] = useState(0);
  useEffect(() => {
    let payload = new Uint8Array();
    const receive = ({ data }: MessageEvent<Frame<Message>>): void => {
      if ('message' in data) {
        onMessage(data.message, payload);
        payload = new Uint8Array();
        setProgress(0);
      } else if ('chunk' in data) {
        if (data.offset === 0) payload = new Uint8Array(data.total);
        payload.set(data.chunk, data.offset);
        setProgress((data.offset + data.chunk.length) / data.total);
      }
    };
    addEventListener('message', receive);
    post<Ready>({ type: 'ready' });
    return () => removeEventListener('message', receive);
  }, []);
  return progress;
}

export function recall<T>(key: string): T | undefined {
  return (vscode.getState() as Record<string, T> | undefined)?.[key];
}

/** Keeps a value across a reload of the window. */
export function remember(key: string, value: unknown): void {
  vscode.setState({ ...vscode.getState(), [key]: value });
}

export function useRemembered<T>(key: string, initial: T): [T, (value: T | ((previous: T) => T)) => void] {
  const [value, setValue] = useState(() => recall<T>(key) ?? initial);
  useEffect(() => remember(key, value), [value]);
  return [value, setValue];
}

/** What the extension wrote into the page: the model's URI, or the models of a comparison. */
export const subject: string = document.body.dataset.subject ?? '';

// The extension reads this back when it restores a tab.
remember('subject', subject);
