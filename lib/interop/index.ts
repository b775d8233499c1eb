export { type NativeHandles, nativeHandle, type NativeOptions, withNative } from './export';
export { createGlContext, type GlHandles } from './gl-context';
export {
  acquireGl,
  type GlImportOptions,
  type GlInfo,
  glInfo,
  type GlTextureOptions,
  importGlBuffer,
  importGlRenderbuffer,
  importGlTexture,
  releaseGl,
} from './gl-objects';
export { importBuffer, importContext, importImage, importQueue, type SharedContextOptions } from './import';
export type { NativePointer } from './pointers';
