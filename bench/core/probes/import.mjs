// Prints the microseconds that `import` takes in a new process.
const start = performance.now();
const { Context } = await import('opencl-ts');
const micros = (performance.now() - start) * 1000;
(await import('node:assert')).equal(typeof Context.create, 'function');
console.log(String(micros));
