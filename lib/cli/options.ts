const DAY = 86_400;

/** The value of an option that is a time. A bad one is a usage error, as those of `util.parseArgs` are. */
export function seconds(option: string, text: string): number {
  const value = Number(text);
  if (value > 0 && value <= DAY) return value;
  const message = `Option '${option}' must be a number of seconds above 0 and up to ${DAY}, but was given '${text}'`;
  throw Object.assign(new RangeError(message), { code: 'ERR_PARSE_ARGS_INVALID_OPTION_VALUE' });
}
