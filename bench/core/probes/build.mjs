// Prints the microseconds from a kernel's source to its first result, in a new process.
import { Context, Device } from 'opencl-ts';
import { chosenDevice, expectSame, microsSince } from '../../harness/worker.mjs';

const [value, cached] = process.argv.slice(4).map(Number);
const context = await Context.create(chosenDevice(await Device.list()));
const y = context.createBuffer('uint', 1);

const start = performance.now();
const source = `kernel void store(global uint *y) { y[0] = ${value}; }`;
const program = await context.build(source, cached ? {} : { cache: false });
program.kernels.store.launch([y], { global: 1 });
const result = await y.read();
const micros = microsSince(start);

expectSame(result, Uint32Array.of(value));
console.log(String(micros));
context.dispose();
