import type { Layout } from './layout';

/** How a kernel takes an argument. */
export type ParameterKind = 'value' | 'pointer' | 'local' | 'image' | 'sampler' | 'pipe' | 'queue';

/** One parameter of a kernel. */
export interface Parameter {
  readonly name: string;
  /** The type as the source names it, such as `'float*'` or `'real'`. */
  readonly typeName: string;
  readonly kind: ParameterKind;
  /** @internal The layout of the value or the pointee; `uchar` for `void` and for opaque objects. */
  readonly layout: Layout;
  /** Whether the kernel promises not to write through it: a `const` or `constant` pointer, or a `read_only` image. */
  readonly readOnly: boolean;
  /** @internal Whether a buffer of this element may be passed. */
  accepts(element: Layout): boolean;
}
