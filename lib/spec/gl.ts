import type { InfoTable } from './info';

export const CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR = 0x2006;
export const CL_GL_CONTEXT_KHR = 0x2008;
export const CL_EGL_DISPLAY_KHR = 0x2009;
export const CL_GLX_DISPLAY_KHR = 0x200a;
export const CL_WGL_HDC_KHR = 0x200b;
export const CL_CGL_SHAREGROUP_KHR = 0x200c;
/** What `cl_APPLE_gl_sharing` takes in place of `CL_CGL_SHAREGROUP_KHR`. */
export const APPLE_SHAREGROUP = 0x10000000;

export const GL_TEXTURE_2D = 0x0de1;

/** The kinds of OpenGL object that `clGetGLObjectInfo` names. */
export const GL_OBJECT_TYPES = {
  buffer: 0x2000,
  texture2d: 0x2001,
  texture3d: 0x2002,
  renderbuffer: 0x2003,
  texture2dArray: 0x200e,
  texture1d: 0x200f,
  texture1dArray: 0x2010,
  textureBuffer: 0x2011,
} as const;

/** The queries of `clGetGLTextureInfo`. */
export const GL_TEXTURE_INFO = {
  prefix: 'CL_GL',
  rows: {
    textureTarget: [0x2004, 'uint'],
    mipmapLevel: [0x2005, 'int'],
  },
} as const satisfies InfoTable;
