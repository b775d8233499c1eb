export default {
  roots: ['<rootDir>/test', '<rootDir>/lib'],
  testMatch: ['<rootDir>/test/**/*.test.ts'],
  testTimeout: 120_000,
  globalSetup: '<rootDir>/scripts/build-scripted.mjs',
  moduleNameMapper: {
    '^opencl-ts$': '<rootDir>/lib/index.ts',
    '^opencl-ts/(algorithms|pool|tune)$': '<rootDir>/lib/$1/index.ts',
  },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          parser: { syntax: 'typescript' },
          target: 'es2022',
          transform: { useDefineForClassFields: false },
        },
      },
    ],
  },
};
