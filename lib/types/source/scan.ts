// The first pass over a source, a line at a time: it drops comments and strings, follows directives, and keeps only
// the headers of kernels and the names that typedefs and macros give.
import type { Before, Crowded, Holding, Space, TrimStart, Words } from './text';

/** What a macro or typedef stands for when that depends on the preprocessor. */
export type Unsure = '?';

/** The header of a kernel, from after the word `kernel` up to its body. A `#` stands for conditional lines. */
export type Header<Text = string> = ['header', Text];
/** An object-like macro's text, or `Unsure`. */
export type Macro<Name = string, Text = string> = ['macro', Name, Text];
/** The words of a typedef: the type, and last the name. */
export type Typedef<Type = unknown[], Name = string> = ['typedef', Type, Name];
/** The program may have kernels that the scan cannot see. */
export type Open = ['open'];
/** Nothing that the scan found can be trusted. */
export type Lost = ['lost'];

/** `Line` is the start of a logical line, `Pending` that of a header, and `Depth` has a mark for each open `#if`. */
type State<Rest = string, Line = string, Pending = string, Depth = string, Found = unknown> = [
  Rest,
  Line,
  Pending,
  Depth,
  Found,
];

type AfterString<Text> = Text extends `${infer Inside}"${infer Rest}`
  ? Inside extends `${string}\\${infer Escaped}`
    ? `${Escaped}"${Rest}` extends `${string}${infer More}`
      ? AfterString<More>
      : ''
    : Rest
  : '';

/** A line without comments and strings, and whether it ends inside a comment. */
type Strip<Line, Done extends string = ''> =
  Before<Before<Before<Line, '//'>, '/*'>, '"'> extends infer Code extends string
    ? Line extends `${Code}/*${infer Rest}`
      ? Rest extends `${string}*/${infer After}`
        ? Strip<After, `${Done}${Code} `>
        : [`${Done}${Code} `, true]
      : Line extends `${Code}"${infer Rest}`
        ? Strip<Code extends `${string}'` | `${string}'\\` ? Rest : AfterString<Rest>, `${Done}${Code} `>
        : [`${Done}${Code}`, false]
    : never;

type Boundary = Space | ';' | '}' | ')';

/** The headers that end in a text, and the start of one that does not. */
type Headers<Text, Found = never> = Text extends `${infer Head}kernel${infer Rest}`
  ? ` ${Head}` extends `${string}${Boundary}${'' | '__'}`
    ? Rest extends `${Space}${string}`
      ? Rest extends `${infer Text}{${infer Body}`
        ? Text extends `${string};${infer AfterPrototype}`
          ? Headers<`${AfterPrototype}{${Body}`, Found>
          : Headers<Body, Found | Header<Text>>
        : [`kernel${Rest}`, Found]
      : Headers<`_${Rest}`, Rest extends `_exec${string}` ? Found | Open : Found>
    : Headers<`_${Rest}`, Found>
  : ['', Found];

type Typedefs<Code, Depth, Found = never> = Code extends `${string}typedef${infer Text};${infer Rest}`
  ? Words<Text, 'const' | 'volatile'> extends [...infer Type, infer Name]
    ? Typedefs<Rest, Depth, Found | Typedef<Depth extends '' ? Type : [Unsure], Name>>
    : Found
  : Found;

type Define<Text, Depth> =
  Before<Before<Before<Before<Text, ' '>, '\t'>, '\r'>, '('> extends infer Name extends string
    ? Text extends `${Name}${infer Body}`
      ? Macro<Name, Depth extends '' ? Body : Unsure> | (Body extends Holding<'kernel'> ? Open : never)
      : never
    : never;

type Mark<Pending extends string> = Pending extends '' ? '' : `${Pending} # `;

type Directive<Text, Rest, Pending extends string, Depth extends string, Found> = State<
  Rest,
  '',
  Mark<Pending>,
  Text extends `if${string}`
    ? `${Depth}#`
    : [Text, Depth] extends [`endif${string}`, `#${infer Less}`]
      ? Less
      : Depth,
  Text extends `define${infer Macro}`
    ? Found | Define<TrimStart<Macro>, Depth>
    : Text extends `include${string}`
      ? Found | Open
      : Found
>;

type Statement<Code extends string, Rest, Pending extends string, Depth, Found> = Depth extends ''
  ? Headers<`${Pending}${Code} `> extends [infer Next, infer New]
    ? State<Rest, '', Next, Depth, Found | New | Typedefs<Code, Depth>>
    : never
  : State<
      Rest,
      '',
      Pending,
      Depth,
      Found | Typedefs<Code, Depth> | (Code extends Holding<'kernel'> ? Open : never)
    >;

type Take<Code extends string, Rest, Pending extends string, Depth extends string, Found> =
  Code extends Holding<'#'>
    ? TrimStart<Code> extends `#${infer Text}`
      ? Directive<TrimStart<Text>, Rest, Pending, Depth, Found>
      : Statement<Code, Rest, Pending, Depth, Found>
    : Statement<Code, Rest, Pending, Depth, Found>;

/** Most lines have none of these, and are passed over. */
type Notable = Holding<'kernel' | 'typedef' | '#' | '/*' | '\\'>;

type TooBusy = Crowded<'\\' | '"' | '/*' | 'kernel' | 'typedef'>;

type Step<S> =
  S extends State<
    `${infer Next}\n${infer Rest}`,
    infer Start extends string,
    infer Pending extends string,
    infer Depth extends string,
    infer Found
  >
    ? [`${Start}${Pending}`, Next extends Notable ? true : false] extends ['', false]
      ? State<Rest, '', '', Depth, Found>
      : Next extends `${infer Part}\\${'' | '\r'}`
        ? State<Rest, `${Start}${Part}`, Pending, Depth, Found>
        : `${Start}${Next}` extends TooBusy
          ? State<'', '', '', '', Lost>
          : Strip<`${Start}${Next}`> extends [infer Code extends string, infer InComment]
            ? InComment extends true
              ? State<Rest extends `${string}*/${infer After}` ? After : '', Code, Pending, Depth, Found>
              : Take<Code, Rest, Pending, Depth, Found>
            : never
    : S;

type Step4<S> = Step<Step<Step<Step<S>>>>;

/** The checker allows 1,000 turns of a loop, so a turn takes 16 lines. Past 6,400 lines the scan gives up. */
type Run<S, All = never, Turns extends 0[] = []> =
  S extends State<infer Rest, infer Line, infer Pending, infer Depth, infer Found>
    ? Rest extends ''
      ? All | Found | (Pending extends '' ? never : Open)
      : Turns['length'] extends 400
        ? Lost
        : Run<
            Step4<Step4<Step4<Step4<State<Rest, Line, Pending, Depth, never>>>>>,
            All | Found,
            [...Turns, 0]
          >
    : never;

/** A union of every {@link Header}, {@link Macro} and {@link Typedef} in a source, and perhaps `Open` or `Lost`. */
export type Scan<Source extends string> = Run<
  State<`${Source extends `\uFEFF${infer Text}` ? Text : Source}\n`, '', '', '', never>
>;
