import { outOfRange, wrongType } from '../errors/misuse';
import type { ScalarName, Value, VectorName } from '../types';
import { numericLayout } from '../types/layout';
import { blankComments, normalize } from './scan';

/**
 * The value of a macro.
 * - A string is source text, such as `'unsigned int'` or `'a + b'`.
 * - A number or bigint is that number; `true` and `false` are 1 and 0; `undefined` leaves the macro undefined.
 * - `{ float: 2 }`, `{ uint4: [1, 2, 3, 4] }` or `{ real: 0.1 }` is a constant of exactly that type.
 * - `{ string: 'any "text"' }` is a string literal.
 */
export type Define =
  | string
  | number
  | bigint
  | boolean
  | undefined
  | { [T in ScalarName | VectorName]: { readonly [K in T]: Value<T> } }[ScalarName | VectorName]
  | { readonly real: number }
  | { readonly string: string };

/** The type that `real` stands for. */
export type Real = 'float' | 'double';

const SUFFIXES: Partial<Record<ScalarName, string>> = { int: '', uint: 'U', long: 'L', ulong: 'UL' };

function integerLiteral(value: bigint, scalar: ScalarName): string {
  const suffix = SUFFIXES[scalar];
  if (suffix === undefined) return `((${scalar})${value})`;
  // C has no negative literals, and the lowest value of a type has no positive twin.
  if (value === -(2n ** (scalar === 'int' ? 31n : 63n))) return `(${value + 1n}${suffix} - 1)`;
  return value < 0 ? `(${value}${suffix})` : `${value}${suffix}`;
}

function floatLiteral(value: number, scalar: ScalarName): string {
  if (scalar === 'half') return `((half)${floatLiteral(value, 'float')})`;
  if (!Number.isFinite(value)) return `((${scalar})${String(value).toUpperCase()})`;
  const digits = String(Math.abs(value)).replace(/^\d+$/, '$&.0') + (scalar === 'float' ? 'f' : '');
  return value < 0 || Object.is(value, -0) ? `(-${digits})` : digits;
}

/** A constant of a type, checked and rounded exactly as an argument of that type is. */
function typedLiteral(type: string, given: unknown, subject: string): string {
  const layout = numericLayout(type)!;
  const scalar = layout.scalar!;
  const view = new DataView(new ArrayBuffer(layout.size));
  layout.encode(view, 0, given, subject);
  const lanes = [layout.codec.get(view, 0) as number | bigint].flat();
  const floating = scalar === 'half' || scalar === 'float' || scalar === 'double';
  const texts = lanes.map((lane) =>
    floating ? floatLiteral(Number(lane), scalar) : integerLiteral(BigInt(lane), scalar),
  );
  return texts.length > 1 ? `((${type})(${texts.join(', ')}))` : texts[0]!;
}

function stringLiteral(text: string): string {
  // Octal escapes are of fixed length, and hide quotes, line breaks and trigraphs alike.
  const octal = (byte: number): string => `\\${byte.toString(8).padStart(3, '0')}`;
  return `"${text.replace(/[^ -~]|["?\\]/gu, (character) => Array.from(Buffer.from(character), octal).join(''))}"`;
}

function sourceText(text: string, subject: string): string {
  // The closing mark is lost exactly when the text would run on into the lines after it.
  const code = blankComments(`${normalize(text)}\n;`);
  if (code.endsWith('\n;') && !/\0|\\\s*$/.test(text)) return code.slice(0, -2).replaceAll('\n', ' ');
  throw outOfRange(subject, 'complete source text, or { string: text } for a string literal', text);
}

function literal(value: unknown, real: Real | undefined, subject: string): string {
  if (typeof value === 'string') return sourceText(value, subject);
  if (typeof value === 'boolean') return value ? '1' : '0';
  if (typeof value === 'bigint') return typedLiteral(value < 2n ** 63n ? 'long' : 'ulong', value, subject);
  if (typeof value === 'number') {
    if (Number.isSafeInteger(value) && !Object.is(value, -0)) return integerLiteral(BigInt(value), 'int');
    return typedLiteral(real ?? (Number.isFinite(value) ? 'double' : 'float'), value, subject);
  }
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const [type = '', given] = (entries.length === 1 ? entries[0]! : []) as [string?, unknown?];
  if (type === 'string' && typeof given === 'string') return stringLiteral(given);
  if (type === 'real' && !real)
    throw new TypeError(`${subject} is a real, which needs the option 'precision'`);
  if (type === 'real' || numericLayout(type))
    return typedLiteral(type === 'real' ? real! : type, given, subject);
  throw wrongType(subject, 'source text, a number, a boolean, or a typed value such as { float: 2 }', value);
}

/** One `#define` line for each macro. Written into the source, values are out of reach of any option parser. */
export function defineLines(defines: Readonly<Record<string, unknown>>, real: Real | undefined): string {
  return Object.entries(defines)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => {
      if (!/^[A-Za-z_]\w*(\([\w ,.]*\))?$/.test(name)) {
        throw wrongType(
          'The name of a define',
          "an identifier, or one with parameters such as 'SQUARE(x)'",
          name,
        );
      }
      return `#define ${name} ${literal(value, real, `The define ${name}`)}\n`;
    })
    .join('');
}
