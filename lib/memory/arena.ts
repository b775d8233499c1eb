import { Address, type Handle } from '../runtime/call';

/** A cache line, and more than any element's alignment needs for a copy. */
const GRAIN = 256;

/** Hands out pieces of one stretch of host memory. Pieces mostly come back in order, so the free list stays short. */
export class Arena {
  /** Sorted, and never adjacent. */
  private readonly free: { start: number; end: number }[];

  constructor(
    private readonly handle: Handle,
    start: number,
    readonly bytes: number,
  ) {
    this.free = [{ start, end: start + bytes }];
  }

  /** Undefined when there is no room. */
  take(bytes: number): Address | undefined {
    const size = rounded(bytes);
    const index = this.free.findIndex(({ start, end }) => end - start >= size);
    const gap = this.free[index];
    if (!gap) return undefined;
    gap.start += size;
    if (gap.start === gap.end) this.free.splice(index, 1);
    return new Address(this.handle, gap.start - size);
  }

  give({ offset: start }: Address, bytes: number): void {
    const { free } = this;
    const end = start + rounded(bytes);
    let index = 0;
    while (index < free.length && free[index]!.start < start) index++;
    const before = index > 0 ? free[index - 1] : undefined;
    const after = free[index];
    if (before?.end === start) before.end = after?.start === end ? free.splice(index, 1)[0]!.end : end;
    else if (after?.start === end) after.start = start;
    else free.splice(index, 0, { start, end });
  }
}

const rounded = (bytes: number): number => Math.ceil(bytes / GRAIN) * GRAIN;
