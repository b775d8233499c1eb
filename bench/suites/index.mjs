// The suites, in the order that they run. Each exports `contestants` (see harness/contestants.mjs) and
// `rows({ kind, quick, maxBytes })` (see harness/run.mjs), where `kind` is 'gpu' or 'cpu'.
import * as algorithms from './algorithms.mjs';
import * as calls from './calls.mjs';
import * as eventLoop from './event-loop.mjs';
import * as memory from './memory.mjs';
import * as pool from './pool.mjs';
import * as regions from './regions.mjs';
import * as startup from './startup.mjs';
import * as transfers from './transfers.mjs';
import * as tune from './tune.mjs';

export const suites = {
  calls,
  transfers,
  regions,
  'event-loop': eventLoop,
  memory,
  startup,
  algorithms,
  pool,
  tune,
};
