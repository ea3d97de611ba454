import picomatch from 'picomatch';

export function nameMatcher(globs: string[]): (name: string | undefined) => boolean {
  if (!globs.length) return () => false;
  // A name is not a path: `*` must cross slashes, and a name that is full of brackets still matches itself.
  const flatten = (text: string): string => text.replaceAll('/', '\u2215');
  const matches = picomatch(globs.map(flatten), { dot: true });
  return (name) => !!name && (globs.includes(name) || matches(flatten(name)));
}

/** The pattern that matches this name and no other. */
export function literalPattern(name: string): string {
  return name.replace(/[\\*?[\]{}()!+@|^$"]/g, '\\$&');
}
