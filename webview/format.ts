// eslint-disable-next-line @typescript-eslint/no-restricted-imports -- figures must read the same in the panel, the hovers and the CLI
export { formatBytes, formatCount, plural } from '../src/util/format';
