/** A refusal by an API server or a cloud. */
export class RefusalError extends Error {
  name = 'RefusalError';

  /** @param objectName - The object that an API server's refusal is about. */
  constructor(
    readonly status: number,
    message: string,
    readonly objectName?: string,
  ) {
    super(message);
  }
}

export function hasStatus(
  error: unknown,
  ...statuses: number[]
): error is RefusalError {
  return error instanceof RefusalError && statuses.includes(error.status);
}

/** For `catch`. */
export function undefinedIfAbsent(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}

/** The object changed after it was planned for. Nothing was written, and the next plan starts afresh. */
export class StaleError<Memory = never> extends Error {
  name = 'StaleError';

  /** @param forget - Drops from the task's memory what has proved out of date. */
  constructor(readonly forget?: (memory: Memory) => Memory) {
    super('It changed after it was read');
  }
}

/** Not now, as by a disruption budget. It is tried again soon, and is no failure. */
export class BlockedError extends Error {
  name = 'BlockedError';

  constructor(
    message: string,
    readonly waitMillis = 4000,
  ) {
    super(message);
  }
}
