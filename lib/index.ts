export { Context, type ContextInfo, type ContextOptions } from './context';
export * from './devices';
export { OpenCLError } from './errors/opencl-error';
export * from './interop';
export * from './memory';
export * from './program';
export * from './queue';
export { type LeakReport, leakReport, type ObjectGroup, traceObjects } from './runtime/leaks';
