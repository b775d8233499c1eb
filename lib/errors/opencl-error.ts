import { STATUS, type StatusName } from '../spec/status';

/** A failure that OpenCL reported, or a limit of the device or driver. */
export class OpenCLError extends Error {
  override name = 'OpenCLError';
  /** The status by name, such as `'CL_INVALID_WORK_GROUP_SIZE'`; a vendor's own status is `'CL_UNKNOWN_ERROR'`. */
  readonly code: StatusName | 'CL_UNKNOWN_ERROR';
  /** The status as the driver's number, such as `-54`. */
  readonly status: number;

  constructor(status: number, message: string, options?: ErrorOptions) {
    const code = (Object.keys(STATUS) as StatusName[]).find((name) => STATUS[name] === status);
    const [summary, ...details] = message.split('\n');
    super([`${summary} (${code ?? `status ${status}`})`, ...details].join('\n'), options);
    this.code = code ?? 'CL_UNKNOWN_ERROR';
    this.status = status;
  }
}
