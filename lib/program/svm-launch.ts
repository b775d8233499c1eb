// The launches that involve shared virtual memory. Their records differ in length, so each is made anew.
import type { Context } from '../context';
import { outOfRange, wrongType } from '../errors/misuse';
import { SvmBuffer } from '../memory/svm';
import type { Address } from '../runtime/call';
import { ArgumentKind, Fixup, Header, Op, Record } from '../runtime/record';

/** The most buffers that one launch can reach. */
const MOST_REACHED = 65_536;

/** A pointer argument: the words of its kind and of its handle, and where it points. */
export type SvmArgument = [word: number, target: number, address: Address];

/** The buffers of the option `reaches`, if each is usable. */
export function checkReached(context: Context, given: unknown): SvmBuffer[] {
  const subject = "The option 'reaches'";
  if (!Array.isArray(given)) throw wrongType(subject, 'an array of SvmBuffers', given);
  if (given.length > MOST_REACHED) throw outOfRange(subject, `at most ${MOST_REACHED} long`, given);
  return Array.from(given, (buffer: unknown, index) => {
    if (!(buffer instanceof SvmBuffer)) throw wrongType(`${subject}[${index}]`, 'an SvmBuffer', buffer);
    buffer.checkUsable(context, `${subject}[${index}]`);
    return buffer as SvmBuffer;
  });
}

/** A copy of a launch's record that passes `pointers` as such, and ends with the list of `reached`, if any. */
export function withSvm(
  launch: Record,
  pointers: readonly SvmArgument[],
  reached: readonly SvmBuffer[],
): Record {
  const fixups = launch.u32[Header.Fixups]!;
  const body = Header.Words + fixups * Fixup.Words;
  const count = reached.length;
  const shift = count * Fixup.Words;
  const list = launch.capacity + shift;
  const record = new Record(count > 0 ? list + 2 + count : list);
  record.u64.set(launch.u64.subarray(0, body));
  record.u64.set(launch.u64.subarray(body), body + shift);
  record.begin(Op.Launch, record.capacity, fixups + count);
  for (const [word, target, { handle, offset }] of pointers) {
    record.setWord(word + shift, ArgumentKind.Svm);
    record.setWord(word + shift + 2, offset);
    record.f64[target] = handle.id;
  }
  if (count === 0) return record;
  record.setWord(list, ArgumentKind.Reached);
  record.setWord(list + 1, count * 8);
  reached.forEach(({ svm }, index) =>
    record.setFixup(fixups + index, launch.capacity - body + 2 + index, svm.handle.id),
  );
  return record;
}
