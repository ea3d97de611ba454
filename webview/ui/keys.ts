/** With these held, a key is one of VS Code's shortcuts. */
export function isShortcut({ ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey || altKey;
}

/** 1 for a key that zooms in, and -1 for one that zooms out. */
export function zoomOf(event: KeyboardEvent): number {
  return isShortcut(event) ? 0 : ({ '+': 1, '=': 1, '-': -1 }[event.key] ?? 0);
}
