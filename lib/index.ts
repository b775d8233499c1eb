export { OpenCLError } from './errors/opencl-error';
export * from './devices';
