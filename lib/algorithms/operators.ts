// The operators of reductions and scans.
import type { ScalarName } from 'opencl-ts';
import { checkScalar } from './checks';
import { ELEMENTS, isFloating } from './elements';
import { Expression } from './expression';
import type { Recipe } from './job';
import { type Monoid, monoid } from './kernels/fold';

/** An operator that generates its source only when a program needs it. */
export interface Operator extends Pick<Recipe, 'key' | 'explain'> {
  monoid(): Monoid;
}

/** Addition in `type`. Integers wrap, also the signed ones, for which C leaves that undefined. */
export function addition(type: ScalarName): Operator {
  const { bits } = ELEMENTS[type];
  const rounds = isFloating(type);
  const body = rounds ? 'return a + b;' : `return (${bits})a + (${bits})b;`;
  return { key: `${type} +`, monoid: () => ({ ...monoid(type, body, rounds), adds: type }) };
}

/** A caller's expression in `a` and `b`. It need not commute. */
export function custom(subject: string, text: unknown, type: ScalarName): Operator {
  const expression = new Expression(subject, text);
  return {
    key: `${type} (${expression.text})`,
    monoid: () => ({
      type,
      source: expression.define(type, 'combine', [`${type} a`, `${type} b`]),
      commutes: false,
      rounds: isFloating(type),
    }),
    explain: (error, program) => expression.explain(error, program, ['a', 'b']),
  };
}

/** Returns the option `identity` of `caller`, which needs one of `type`. */
export function checkIdentity(caller: string, type: ScalarName, identity: unknown): number | bigint {
  if (identity !== undefined) return checkScalar(`The option 'identity' of ${caller}`, type, identity);
  throw new TypeError(
    `${caller} needs the option 'identity': the number that its operator leaves others unchanged with, such as 1 for 'a * b'`,
  );
}
