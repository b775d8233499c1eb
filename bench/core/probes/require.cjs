// Prints the microseconds that `require` takes in a new process.
const start = performance.now();
const { Context } = require('opencl-ts');
const micros = (performance.now() - start) * 1000;
require('node:assert').equal(typeof Context.create, 'function');
console.log(String(micros));
