// The works that both Node contestants run. Each takes a job and the contestant's operations.
import { readFileSync } from 'node:fs';
import * as calls from './calls.mjs';
import * as eventLoop from './event-loop.mjs';
import * as memory from './memory.mjs';
import * as transfers from './transfers.mjs';

export const source = readFileSync(new URL('../kernels.cl', import.meta.url), 'utf8');
export const works = { ...calls, ...transfers, ...eventLoop, ...memory };
