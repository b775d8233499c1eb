export { OpenCLError } from './errors/opencl-error';
