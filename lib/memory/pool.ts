import { setTimeout } from 'node:timers';
import type { Device } from '../devices';
import { OpenCLError } from '../errors/opencl-error';
import { isBehind, type Usage } from '../queue/usage';
import type { Handle } from '../runtime/call';
import { Engine } from '../runtime/engine';
import { tryAllocateHost } from '../runtime/host-memory';
import type { Lane, Point } from '../runtime/lane';
import { Op } from '../runtime/record';
import { CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR } from '../spec/memory';
import { STATUS } from '../spec/status';

/** A context's use of device memory, in bytes. */
export interface MemoryUsage {
  /** In live buffers and images. */
  readonly used: number;
  /** The most that `used` has been. */
  readonly peak: number;
  /** Kept from disposed buffers for the next ones. */
  readonly cached: number;
  /** The limit on `used` plus `cached`. */
  readonly budget: number;
}

/** One `cl_mem`, which buffers take turns to use. */
export interface Block {
  readonly handle: Handle;
  /** The memory behind it, where that is the host's own. */
  readonly host: Handle | undefined;
  readonly capacity: number;
  /** What its last owner had still queued. */
  uses: readonly Point[];
  /** Whether every command that names it fails. */
  revoked: boolean;
  /** Whether it was cached at the last tick of the timer. */
  stale: boolean;
}

/** The limits that a pool works within. */
export interface PoolLimits {
  readonly budget: number;
  readonly largestBlock: number;
  /** Blocks of the very size asked for, so that a simulator can see accesses out of bounds. */
  readonly exact: boolean;
  /** Blocks over host memory that the devices work on in place, so that a transfer needs no driver. */
  readonly inPlace: boolean;
}

/** The limits for a context of these devices. */
export function poolLimits(
  devices: readonly Device[],
  budget: number | undefined,
  inPlace: boolean,
): PoolLimits {
  const least = (limit: 'globalMemSize' | 'maxMemAllocSize'): number =>
    Math.min(...devices.map(({ info }) => info[limit]));
  return {
    budget: budget ?? least('globalMemSize'),
    largestBlock: least('maxMemAllocSize'),
    exact: devices[0]!.platform.library.exclusive,
    inPlace,
  };
}

/** A block that stays cached for one to two of these is released. */
const TICK_MS = 10_000;
/** At most this share of the budget, and this many blocks, are cached. */
const CACHE = { share: 1 / 4, blocks: 4096 };
/** How many cached blocks of a size are examined for one that no other queue is still using. */
const SEARCH = 16;

/** Device memory behind `createBuffer`: the budget, and the reuse of blocks. */
export class MemoryPool {
  private used = 0;
  private peak = 0;
  private cached = 0;
  private cachedBlocks = 0;
  private ticking = false;
  /** By capacity, the oldest first. */
  private readonly free = new Map<number, Block[]>();

  constructor(
    readonly engine: Engine,
    private readonly context: Handle,
    readonly limits: PoolLimits,
  ) {
    engine.onPressure = () => this.trim();
  }

  get usage(): MemoryUsage {
    return { used: this.used, peak: this.peak, cached: this.cached, budget: this.limits.budget };
  }

  /** Counts `bytes` against the budget, collecting forgotten objects if that is what it takes. */
  reserve(bytes: number): void {
    const { budget } = this.limits;
    if (this.used + bytes > budget && bytes <= budget) Engine.relievePressure();
    if (this.used + bytes > budget) {
      throw new OpenCLError(
        STATUS.CL_MEM_OBJECT_ALLOCATION_FAILURE,
        `Cannot allocate ${bytes} bytes: live objects hold ${this.used} of the context's budget of ${budget}`,
      );
    }
    this.used += bytes;
    this.peak = Math.max(this.peak, this.used);
  }

  /** Ends a reservation. */
  unreserve(bytes: number): void {
    this.used -= bytes;
  }

  /** A block of at least `bytes`, reserved already, that `lane` can use without waiting for another lane. */
  take(bytes: number, lane: Lane): Block {
    const capacity = this.capacityFor(bytes);
    const blocks = this.free.get(capacity) ?? [];
    const block = this.reuse(blocks, lane);
    // The new owner's first command is on `lane`, and so comes after all that the last owner queued.
    if (block) return block;
    this.makeRoom();
    const host = this.limits.inPlace ? tryAllocateHost(this.engine, capacity) : undefined;
    const handle = this.engine.create('A new buffer', 'clCreateBuffer', [
      this.context,
      CL_MEM_READ_WRITE | (host ? CL_MEM_USE_HOST_PTR : 0),
      capacity,
      host ?? null,
    ]);
    const made = { handle, host, capacity, uses: [], revoked: false, stale: false };
    const { control } = this.engine;
    control.when(control.ticket, { failed: () => (made.revoked = true) });
    return made;
  }

  /** Releases the cached blocks that the budget has no room for beside what is reserved. */
  makeRoom(): void {
    this.shrinkTo(this.limits.budget - this.used);
  }

  /** Caches a block. Commands that use it may still be queued. */
  give(block: Block, usage: Usage): void {
    const room = this.limits.budget * CACHE.share - block.capacity;
    if (block.revoked || room < 0 || this.cachedBlocks >= CACHE.blocks) {
      if (block.host) this.engine.dropNow(block.host);
      return this.engine.drop(block.handle, block.capacity);
    }
    this.shrinkTo(room);
    block.stale = false;
    block.uses = usage.unfinished();
    const blocks = this.free.get(block.capacity);
    if (blocks) blocks.push(block);
    else this.free.set(block.capacity, [block]);
    this.count(block, 1);
    this.tickLater();
  }

  /** Makes every command that names a block fail, the queued ones too. */
  revoke(block: Block): void {
    block.revoked = true;
    this.engine.signal(Op.Revoke, 0, 0, block.handle);
  }

  /** Gives every cached block back to the driver. */
  trim(): void {
    this.shrinkTo(0);
  }

  /** Sizes are rounded up by at most a thirty-second, so that similar ones share blocks. */
  private capacityFor(bytes: number): number {
    if (this.limits.exact) return bytes;
    const step = Math.max(256, 2 ** (Math.floor(Math.log2(bytes)) - 5));
    return Math.min(Math.ceil(bytes / step) * step, this.limits.largestBlock);
  }

  private reuse(blocks: Block[], lane: Lane): Block | undefined {
    for (let i = blocks.length - 1; i >= Math.max(0, blocks.length - SEARCH); i--) {
      const block = blocks[i]!;
      if (block.revoked || !block.uses.every((use) => isBehind(use, lane))) continue;
      blocks.splice(i, 1);
      this.count(block, -1);
      return block;
    }
    return undefined;
  }

  private shrinkTo(bytes: number): void {
    if (this.cached > bytes) this.release(() => this.cached > bytes);
  }

  private release(unwanted: (block: Block) => boolean): void {
    for (const [capacity, blocks] of this.free) {
      while (blocks.length > 0 && unwanted(blocks[0]!)) {
        const block = blocks.shift()!;
        this.count(block, -1);
        if (block.host) this.engine.dropNow(block.host);
        this.engine.dropNow(block.handle);
      }
      if (blocks.length === 0) this.free.delete(capacity);
    }
  }

  private count(block: Block, change: 1 | -1): void {
    this.cached += change * block.capacity;
    this.cachedBlocks += change;
  }

  private tickLater(): void {
    if (this.ticking) return;
    this.ticking = true;
    setTimeout(() => {
      this.ticking = false;
      this.engine.poll();
      if (!this.engine.busy) this.release((block) => block.stale);
      for (const blocks of this.free.values()) for (const block of blocks) block.stale = true;
      if (this.cachedBlocks > 0) this.tickLater();
    }, TICK_MS).unref();
  }
}
