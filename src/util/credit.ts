/** Who made a file, and on what terms, as far as the file says. */
export interface Credit {
  file: string;
  authors: string[];
  /** Such as "licenseName: CC_BY". */
  terms: string[];
}

export function describeCredit({ file, authors, terms }: Credit): string {
  return `${file}${authors.length ? `, by ${authors.join(', ')}` : ''}; ${terms.join('; ') || 'it states no terms'}`;
}
