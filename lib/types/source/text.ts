// String helpers for reading OpenCL C in the type system.

/** White space within a line. */
export type Space = ' ' | '\t' | '\r';

/** Any text that holds `Part`. */
export type Holding<Part extends string> = `${string}${Part}${string}`;

type Times8<Text extends string> = `${Text}${Text}${Text}${Text}${Text}${Text}${Text}${Text}`;

/** Any text with so many of a `Mark` that a loop over them could pass the checker's limit of 1,000 turns. */
export type Crowded<Mark> = Mark extends string
  ? `${Times8<Times8<`${string}${Mark}${string}${Mark}${string}${Mark}`>>}${string}`
  : never;

/** The text before the first `Mark`, or all of it. */
export type Before<Text, Mark extends string> = Text extends `${infer Head}${Mark}${string}` ? Head : Text;

/** The text without its indentation. */
export type TrimStart<Text> = Text extends `        ${infer Rest}`
  ? TrimStart<Rest>
  : Text extends `${Space}${infer Rest}`
    ? TrimStart<Rest>
    : Text;

type Replace<
  Text,
  From extends string,
  To extends string,
  Done extends string = '',
> = Text extends `${infer Head}${From}${infer Rest}`
  ? Replace<Rest, From, To, `${Done}${Head}${To}`>
  : `${Done}${Text & string}`;

type Split<Text, Skip, Found extends unknown[] = []> =
  TrimStart<Text> extends `${infer Word} ${infer Rest}`
    ? Split<Rest, Skip, Word extends Skip ? Found : [...Found, Word]>
    : Found;

type TooManyWords = Crowded<Space | '*' | '['>;

/** The words of a text, less those in `Skip`. A `*` is a word, and a `[` starts one. A long text gives words that mean nothing. */
export type Words<Text, Skip = never> = Text extends TooManyWords
  ? ['', '', '']
  : Split<`${Replace<Replace<Replace<Replace<Text, '\t', ' '>, '\r', ' '>, '*', ' * '>, '[', ' ['>} `, Skip>;

/** The text after the `)` that closes an open bracket. */
type AfterClose<Text> = Text extends `${infer Inside})${infer Rest}`
  ? Inside extends `${string}(${infer Inner}`
    ? AfterClose<AfterClose<`${Inner})${Rest}`>>
    : Rest
  : '';

/** The text without any `__attribute__((...))`. */
export type WithoutAttributes<Text> = Text extends `${infer Head}__attribute${string}(${infer Rest}`
  ? WithoutAttributes<`${Head} ${AfterClose<Rest>}`>
  : Text;

/** Whether a type has several members. */
export type IsUnion<T, All = T> = T extends unknown ? ([All] extends [T] ? false : true) : never;

/** Whether a string type is one exact text, and not `string`, a pattern or a union. */
export type IsLiteral<T extends string> =
  Record<never, never> extends Record<T, 1> ? false : true extends IsUnion<T> ? false : true;
