// Names come from untrusted files. Each of these keeps a kind of VS Code widget from reading markup in them.

/** Notifications turn `[label](command:…)` into a link and have no escape, so a zero-width space parts the brackets. */
export function notificationText(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Markdown lets any ASCII punctuation be escaped; escaping all of it also stops bare addresses from becoming links. */
export function markdownText(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

/** Quick picks turn `$(name)` into an icon. */
export function pickText(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

export function attributeText(text: string): string {
  return text.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}
