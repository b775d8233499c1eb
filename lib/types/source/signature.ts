// The second pass: from the header of a kernel to its name and parameters. Whatever is not certain becomes `Unsure`.
import type { ScalarName, VectorName, VectorWidth } from '../element';
import type { Header, Lost, Macro, Open, Scan, Typedef, Unsure } from './scan';
import type { Holding, IsLiteral, IsUnion, WithoutAttributes, Words } from './text';

/** A parameter as the source declares it. `Type` has no typedef or macro left that could be resolved. */
export type Declared<Name = string, Kind = 'value' | 'pointer' | 'local' | 'pipe' | Unsure, Type = string> = [
  Name,
  Kind,
  Type,
];

/** A kernel, and its parameters or `Unsure`. */
export type Signature<Name = string, Parameters = Declared[] | Unsure> = {
  name: Name;
  parameters: Parameters;
};

type Spelt<Word extends string> = Word | `__${Word}`;
type Qualifier =
  | Spelt<'const' | 'volatile' | 'restrict' | 'private' | 'read_only' | 'write_only' | 'read_write'>
  | '__restrict__'
  | 'struct';
type Spaces = Spelt<'global' | 'constant' | 'local'>;
type Integer = 'char' | 'short' | 'int' | 'long';
type Keyword = Integer | 'signed' | 'unsigned';

/** The one word for a type of several, such as `unsigned long int`. */
type OneWord<Type> = Type extends ['unsigned', ...infer Rest]
  ? Rest extends []
    ? 'uint'
    : `u${OneWord<Rest> & Integer}`
  : Type extends ['signed', ...infer Rest]
    ? Rest extends []
      ? 'int'
      : OneWord<Rest> & Integer
    : Type extends [string] | ['short' | 'long', 'int']
      ? Type[0]
      : never;

type Meanings<Word, Facts> =
  Facts extends Macro<Word, infer Text>
    ? Words<Text, 'const'>
    : Facts extends Typedef<infer Type, Word>
      ? Type
      : never;

/** Follows macros and typedefs from the words of a type. A macro that renames a built-in may cover only a part of the source. */
type Resolve<Type extends unknown[], Facts, Hops extends 0[] = []> = [OneWord<Type>] extends [never]
  ? Unsure
  : [Meanings<Type[number], Facts>] extends [never]
    ? OneWord<Type>
    : OneWord<Type> extends ScalarName | VectorName | 'void'
      ? Unsure
      : true extends IsUnion<Meanings<Type[0], Facts>> | (Hops['length'] extends 8 ? true : false)
        ? Unsure
        : Resolve<Extract<Meanings<Type[0], Facts>, unknown[]>, Facts, [...Hops, 0]>;

type MacroName<Facts> = Facts extends Macro<infer Name> ? Name : never;

type PointerKind<All extends unknown[]> = [All[number] & Spelt<'local'>] extends [never]
  ? [All[number] & Spaces] extends [never]
    ? Unsure
    : 'pointer'
  : 'local';

type Declare<Name, Kind, Type extends unknown[], Facts> = [OneWord<Type>] extends [never]
  ? Unsure
  : Name extends MacroName<Facts> | Keyword | Holding<'[' | ']'>
    ? Unsure
    : Declared<Name, Kind, Resolve<Type, Facts>>;

type Parameter<Text, Facts> =
  Words<Text, Qualifier | Spaces> extends infer Parts
    ? Parts extends [...infer Type, '*', infer Name]
      ? Declare<Name, PointerKind<Words<Text>>, Type, Facts>
      : Parts extends [...infer Type, infer Name, `[${string}]`]
        ? Declare<Name, PointerKind<Words<Text>>, Type, Facts>
        : Parts extends ['pipe', ...infer Type, infer Name]
          ? Declare<Name, 'pipe', Type, Facts>
          : Parts extends ['enum' | 'union', ...unknown[], infer Name]
            ? Declare<Name, Unsure, [Unsure], Facts>
            : Parts extends [...infer Type, infer Name]
              ? Declare<Name, 'value', Type, Facts>
              : Unsure
    : never;

type Parameters<Text, Facts, Found extends unknown[] = []> = Text extends `${infer First},${infer Rest}`
  ? Parameters<Rest, Facts, [...Found, Parameter<First, Facts>]>
  : Unsure extends Found[number]
    ? Unsure
    : Found;

type Read<Text, Facts> =
  WithoutAttributes<Text> extends `${infer Head}(${infer List})${infer Tail}`
    ? Words<Head, 'void' | 'inline' | '#'> extends [infer Name]
      ? Name extends MacroName<Facts>
        ? Open
        : Head extends Holding<'#'>
          ? Open
          : `${List}${Tail}` extends Holding<'#' | '('>
            ? Signature<Name, Unsure> | (Tail extends Holding<'('> ? Open : never)
            : Signature<Name, Words<List, 'void'> extends [] ? [] : Parameters<`${List},`, Facts>>
      : Open
    : Open;

type ReadAll<Facts, All = Facts> = Facts extends Header<infer Text> ? Read<Text, All> : Extract<Facts, Open>;

/** The typedefs that the option `precision` makes. Where `Real` is not one type, its name stays. */
type Reals<Real> = [Real] extends ['float'] | ['double']
  ? { [W in '' | `${VectorWidth}`]: Typedef<[`${Real & string}${W}`], `real${W}`> }['' | `${VectorWidth}`]
  : never;

/** The macros that the option `defines` makes. */
type Macros<Defines> = {
  [Key in keyof Defines & string]-?:
    | Macro<
        Key extends `${infer Name}(${string}` ? Name : Key,
        [Defines[Key]] extends [string]
          ? IsLiteral<Defines[Key]> extends true
            ? Defines[Key]
            : Unsure
          : Unsure
      >
    | ('kernel' extends Defines[Key] ? Open : Defines[Key] extends Holding<'kernel'> ? Open : never);
}[keyof Defines & string];

/** A union of a {@link Signature} for each kernel of a source, with `Open` if it may have others. */
export type Signatures<Source extends string, Defines = unknown, Real = undefined> =
  IsLiteral<Source> extends true
    ? string extends keyof Defines
      ? Open
      : Scan<Source> extends infer Facts
        ? Lost extends Facts
          ? Open
          : ReadAll<Facts | Macros<Defines> | Reals<Real>>
        : never
    : Open;
