import type { Context, DeviceBuffer } from 'opencl-ts';

export declare const context: Context;
export declare const floats: DeviceBuffer<'float'>;
export declare const float4s: DeviceBuffer<'float4'>;
export declare const doubles: DeviceBuffer<'double'>;
export declare const halves: DeviceBuffer<'half'>;
export declare const ints: DeviceBuffer<'int'>;
export declare const uints: DeviceBuffer<'uint'>;
export declare const uchars: DeviceBuffer<'uchar'>;
export declare const range: { global: number };

/** Compiles only when `A` and `B` are the same type. */
export declare function same<A, B>(...proof: [A, B] extends [B, A] ? [] : [never]): void;
