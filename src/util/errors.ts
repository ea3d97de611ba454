/** A fault in what the user supplied. Its message is complete, and is shown without a stack trace. */
export class InputError extends Error {
  override name = 'InputError';
}

/** Combine cannot keep an extension's meaning; the user may choose to go on without it. */
export class ExtensionError extends InputError {
  constructor(
    message: string,
    readonly extension: string,
  ) {
    super(message);
  }
}

/** An option has a value that cannot be used. A form marks that option's field. */
export class OptionError extends InputError {
  constructor(
    message: string,
    readonly option: string,
  ) {
    super(message);
  }
}

/** Refuses a file. Whoever reads the file puts its name in front of the cause. */
export function fail(cause: string): never {
  throw new InputError(cause);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
