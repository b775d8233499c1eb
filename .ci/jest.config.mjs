// The suite as it is repeated on each further driver: without the tests that reach no real driver.
import config from '../jest.config.mjs';

const driverIndependent = ['spec', 'scripted/', 'scripts/'];

export default {
  ...config,
  rootDir: '..',
  testPathIgnorePatterns: driverIndependent.map((path) => `<rootDir>/test/${path}`),
};
