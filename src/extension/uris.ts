import { Uri, workspace } from 'vscode';

/** The text of a URI as the file layer writes it, so that the two can be compared. */
export function hrefOf(uri: Uri): string {
  return urlOf(uri).href;
}

export const urlOf = (uri: Uri): URL => new URL(uri.toString());

export function uriOf(url: URL | string): Uri {
  return Uri.parse(url.toString(), true);
}

export function nameOf(file: Uri | string): string {
  const { path } = typeof file === 'string' ? uriOf(file) : file;
  return path.slice(path.lastIndexOf('/') + 1);
}

export function isTextModel({ path }: Uri): boolean {
  return /\.gltf$/i.test(path);
}

/** From the workspace's folder, so that files of one name can be told apart. */
export const pathOf = (href: string): string => workspace.asRelativePath(uriOf(href));
