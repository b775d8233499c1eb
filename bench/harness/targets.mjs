// A target is { text, met }. `met` gives undefined where the figure to compare with was not measured.

/** Two runs of the same work differ by about this much. */
const noise = 1.1;

function against(text, ratio, pick) {
  const met = (ours, others) => {
    const theirs = pick(others);
    return Number.isFinite(theirs) ? theirs / ours >= ratio : undefined;
  };
  return { text, met };
}

function rival(name) {
  return name === undefined
    ? ({ peers }) => Math.min(...peers.filter(Number.isFinite))
    : ({ find }) => find(name);
}

/** At least `ratio` times better than the contestant or row called `name`, or than the best peer. */
export const faster = (ratio, name) => against(`${ratio}x ${name ?? 'best peer'}`, ratio, rival(name));

/** No worse, beyond noise, than the contestant called `name`, or than the best peer. */
export const level = (name) => against(`level with ${name ?? 'best peer'}`, 1 / noise, rival(name));

/** At least `share` (0 to 1) of the speed of the C++ floor. */
export const nearFloor = (share) => against(`${share.toFixed(2)}x floor`, share, rival('floor'));

/** At most `limit`, in the row's unit. `text` is the limit as it is shown. */
export const atMost = (limit, text) => ({ text: `at most ${text}`, met: (ours) => ours <= limit });
