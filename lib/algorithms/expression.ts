// A caller's expression on its way into a program, and its errors on the way back.
import { BuildError } from 'opencl-ts';
import { outOfRange, wrongType } from '../errors/misuse';

const LONGEST = 2 ** 16;
/** Ends the line before an expression's parameters. Errors are placed from it, as not every driver honours `#line`. */
const MARK = ' // The parameters follow, one on each line.\n';
const BLANKED = /\/\/.*|\/\*[^]*?\*\/|'(?:[^'\\\n]|\\[^\n])'/g;
/** Statements, directives, digraphs, trigraphs and the starts of what `BLANKED` found no end of. */
const FOREIGN = /[;{}#\\"'\0]|\/\*|<%|%>|%:|\?\?|\b_Pragma\b/;

function pointAt(subject: string, text: string, line: number, column: number, fault: string): string {
  const start = Math.max(0, column - 60);
  const shown = (text.split('\n')[line - 1] ?? '').slice(start, start + 120);
  const indent = shown.slice(0, column - 1 - start).replace(/[^\t]/g, ' ');
  return `${subject} has an error at ${line}:${column}: ${fault}\n  ${shown}\n  ${indent}^`;
}

/** The first place at which `text` stops being one expression. */
function escapeFrom(text: string): [at: number, fault: string] | undefined {
  const splice = /(\\|\?\?\/)\s*$/m.exec(text);
  if (splice) return [splice.index, 'a line cannot be continued'];
  const code = text.replace(BLANKED, (match) => '0'.repeat(match.length));
  const foreign = FOREIGN.exec(code);
  if (foreign) return [foreign.index, `'${foreign[0]}' cannot be part of an expression`];
  const open: number[] = [];
  for (const { 0: bracket, index } of code.matchAll(/[()]/g)) {
    if (bracket === '(') open.push(index);
    else if (open.pop() === undefined) return [index, "this ')' closes nothing"];
  }
  return open.length > 0 ? [open.pop()!, "this '(' is never closed"] : undefined;
}

/** One OpenCL C expression that a caller wrote. */
export class Expression {
  readonly text: string;

  /** `subject` names it in errors, as in `The expression of map()`. */
  constructor(
    private readonly subject: string,
    text: unknown,
  ) {
    if (typeof text !== 'string') throw wrongType(subject, "a string of OpenCL C, such as 'a + b'", text);
    if (text.length > LONGEST) throw outOfRange(subject, `at most ${LONGEST} characters long`, text);
    this.text = text;
  }

  /**
   * A function that returns the expression. It goes first in its program, where the expression can see
   * nothing but its parameters and what OpenCL C has built in.
   */
  define(result: string, name: string, parameters: readonly string[]): string {
    const escape = escapeFrom(this.lines);
    if (escape) throw new TypeError(this.pointAtOffset(...escape));
    return `FUNCTION ${result} ${name}(${MARK}${parameters.join(',\n')}\n) { return (\n${this.lines}\n); }\n`;
  }

  /** The error to give for a failed build of `program`. `names` are the function's parameters. */
  explain(error: unknown, program: string, names: readonly string[]): unknown {
    const first = error instanceof BuildError && error.diagnostics.find((each) => each.severity === 'error');
    if (!first) return error;
    const { line: place = 0, column = 1, message } = first;
    const options = { cause: error };
    const parameter = place - program.slice(0, program.indexOf(MARK)).split('\n').length - 1;
    if (parameter >= 0 && parameter < names.length)
      return new TypeError(
        `An input cannot be named '${names[parameter]}', which OpenCL C reserves`,
        options,
      );
    const [line, count] = [parameter - names.length, this.lines.split('\n').length];
    if (line < 1 || line > count + 1) return error;
    const text =
      line > count
        ? this.pointAtOffset(this.lines.length, message)
        : pointAt(this.subject, this.lines, line, column, message);
    return new TypeError(`${text}\nIt can use: ${names.join(', ')}`, options);
  }

  private get lines(): string {
    return this.text.replace(/\r\n?/g, '\n');
  }

  private pointAtOffset(at: number, fault: string): string {
    const before = this.lines.slice(0, at).split('\n');
    return pointAt(this.subject, this.lines, before.length, before.at(-1)!.length + 1, fault);
  }
}
