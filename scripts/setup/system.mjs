// Installs system packages for a clone of the project. Nothing that ships in the npm package imports this.
import { run, succeeds } from './run.mjs';

const answers = (program) => () => succeeds(program, '--version');
const compiler = process.env.CXX ?? 'c++';

/** Each thing's name in a message, how to tell that it is there, and its packages where they differ from its key. */
const things = {
  pocl: {
    label: 'the driver PoCL',
    'apt-get': 'pocl-opencl-icd ocl-icd-libopencl1',
    dnf: 'pocl ocl-icd',
    pacman: 'pocl ocl-icd',
    zypper: 'pocl libOpenCL1',
  },
  compiler: {
    label: 'a C++ compiler',
    present: answers(compiler),
    'apt-get': 'g++',
    dnf: 'gcc-c++',
    pacman: 'gcc',
    zypper: 'gcc-c++',
  },
  make: { label: 'make', present: answers('make') },
  python: {
    label: 'Python 3',
    present: answers('python3'),
    'apt-get': 'python3',
    dnf: 'python3',
    zypper: 'python3',
  },
  clinfo: { label: 'clinfo', present: answers('clinfo') },
  cmake: { label: 'CMake', present: answers('cmake') },
  headers: {
    label: 'the OpenCL headers',
    present: () => succeeds(compiler, '-M', '-x', 'c++', '-include', 'CL/cl_version.h', '-'),
    'apt-get': 'opencl-c-headers',
    dnf: 'opencl-headers',
    pacman: 'opencl-headers',
    zypper: 'opencl-headers',
  },
};

/** Each package manager's commands. The packages follow the last. */
const managers = {
  'apt-get': ['apt-get update -qq', 'apt-get install -y -qq --no-install-recommends'],
  dnf: ['dnf install -y'],
  pacman: ['pacman -S --needed --noconfirm'],
  zypper: ['zypper --non-interactive install'],
};

/**
 * Installs the things with these keys, saying that `purpose` needs them. Where that would take a password, or
 * there is no known package manager, it throws with what the user has to do.
 */
export function install(keys, purpose) {
  const need = `${purpose} needs ${new Intl.ListFormat('en-GB').format(keys.map((key) => things[key].label))}.`;
  const manager = Object.keys(managers).find((name) => succeeds(name, '--version'));
  if (!manager) throw new Error(`${need} Install that, then try again.`);

  const root = process.getuid() === 0;
  const commands = managers[manager].map((command) => (root ? command : `sudo ${command}`));
  commands.push([commands.pop(), ...keys.map((key) => things[key][manager] ?? key)].join(' '));
  const line = commands.join(' && ');
  if (!root && !succeeds('sudo', '-n', 'true'))
    throw new Error(`${need} Run this, then try again:\n\n  ${line}\n`);

  console.log(`${need} Installing with: ${line}`);
  for (const command of commands) run(...command.split(' '));
}

/** Installs those of the tools with these keys that are missing. */
export function ensureTools(keys, purpose) {
  const missing = keys.filter((key) => !things[key].present());
  if (missing.length > 0) install(missing, purpose);
}
