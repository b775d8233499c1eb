import { STATUS } from '../spec/status';
import { describe } from './misuse';
import { OpenCLError } from './opencl-error';

/** The one wording for a feature that a device lacks. Throw it before any call to the driver. */
export function missingFeature(subject: string, feature: string, device: object): OpenCLError {
  return new OpenCLError(
    STATUS.CL_INVALID_OPERATION,
    `${subject} needs ${feature}, which ${describe(device)} lacks`,
  );
}
