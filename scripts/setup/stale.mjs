import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** When a file, or anything in a folder, last changed. A folder's own time shows a removal. */
function changed(path) {
  const stats = statSync(path);
  const children = stats.isDirectory() ? readdirSync(path) : [];
  return Math.max(stats.mtimeMs, ...children.map((child) => changed(join(path, child))));
}

/** Whether an output is missing, or older than one of the files and folders in `inputs`. */
export function isStale(outputs, inputs) {
  const newest = Math.max(...inputs.map(changed));
  return outputs.some((output) => !existsSync(output) || changed(output) < newest);
}

/** Whether node_modules lacks a package of the lock file, or has another version of it. */
export function dependenciesAreStale() {
  const packages = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {});
  const installed = packages('node_modules/.package-lock.json');
  return Object.entries(packages('package-lock.json')).some(
    ([path, { version, optional }]) => path !== '' && !optional && installed[path]?.version !== version,
  );
}
