#!/usr/bin/env node
// The `opencl-ts` command. To add a command, write a module that fits `Command` and give it a row below.
import { createRequire } from 'node:module';
import { columns, print } from './output';

interface Command {
  /** What `--help` prints. */
  readonly help: string;
  /** Resolves to the exit status. An error is shown by its message; one from `util.parseArgs` is a usage error. */
  run(args: string[]): Promise<number>;
}

const COMMANDS: Record<string, [summary: string, load: () => Promise<Command>]> = {
  info: ['Describe the platforms and devices', () => import('./info.js')],
  doctor: ['Check the drivers, test each device and say what to install', () => import('./doctor.js')],
  bench: ['Measure bandwidth, arithmetic and launch latency', () => import('./bench.js')],
  config: ["Write a configuration file for a pool of this machine's devices", () => import('./config.js')],
  types: ['Write TypeScript declarations for .cl files', () => import('./types.js')],
};

const USAGE_ERROR = 2;

const HELP = `Usage: opencl-ts <command> [options]

Commands:
${columns(Object.entries(COMMANDS).map(([name, [summary]]) => ['', name, summary]))}

Options:
  -h, --help     Show this, or after a command, its own options
  -v, --version  Show the version`;

const isHelp = (arg: string): boolean => arg === '--help' || arg === '-h';

async function main([name = '--help', ...args]: string[]): Promise<number> {
  if (name === 'help') return main([...args, '--help']);
  if (isHelp(name)) return show(HELP);
  if (name === '--version' || name === '-v') {
    return show((createRequire(__filename)('opencl-ts/package.json') as { version: string }).version);
  }
  if (!Object.hasOwn(COMMANDS, name)) {
    return fail(`There is no command '${name}'; there are: ${Object.keys(COMMANDS).join(', ')}`, USAGE_ERROR);
  }
  try {
    const command = await COMMANDS[name]![1]();
    return args.some(isHelp) ? show(command.help) : await command.run(args);
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    if (!code?.startsWith('ERR_PARSE_ARGS')) return fail(message, 1);
    return fail(`${message}\nRun 'opencl-ts ${name} --help' for the options.`, USAGE_ERROR);
  }
}

function show(text: string): number {
  print(text);
  return 0;
}

function fail(message: string, status: number): number {
  process.stderr.write(`opencl-ts: ${message}\n`);
  return status;
}

// A reader such as `head` may stop early, which is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

void main(process.argv.slice(2)).then((status) => (process.exitCode = status));
