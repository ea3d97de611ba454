import { Uri } from 'vscode';

/** A link that runs a command. Arguments are encoded twice because VS Code decodes the query twice. */
export function commandLink(command: string, ...args: unknown[]): string {
  const encode = (text: string): string =>
    encodeURIComponent(text).replace(/[()]/g, (bracket) => `%${bracket.charCodeAt(0).toString(16)}`);
  // Problems decodes a third time, which must find no percent sign of the arguments' own.
  return `command:${command}?${encode(encode(JSON.stringify(args).replaceAll('%', '\\u0025')))}`;
}

export function commandUri(command: string, ...args: unknown[]): Uri {
  return Uri.parse(commandLink(command, ...args));
}
